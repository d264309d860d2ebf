import Anser from 'anser';
import {
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type CSSProperties,
  type ReactNode,
} from 'react';
import { withoutColors } from '#contract/output-screen';
import { Button } from '../ui/button';
import { CopyButton } from '../ui/copy-button';
import { useLaidOut } from './use-laid-out';

/** Drawing a megabyte of text on every chunk would stall typing. */
const foldedCharacters = 20_000;

const hues = ['red', 'green', 'yellow', 'blue', 'magenta', 'cyan'];

/** `tail` is the live end of output that is too long to be stored as it arrives. */
export function TerminalOutput(props: { text: string; tail?: string }): ReactNode {
  const [head, tail] = [useLaidOut(props.text), useLaidOut(props.tail ?? '')];
  const text = tail ? `${head}\n[…]\n${tail}` : head;
  const [isWhole, setWhole] = useState(false);
  const isFolded = !isWhole && text.length > foldedCharacters;
  const shown = isFolded ? text.slice(-foldedCharacters) : text;
  const runs = useMemo(
    () => Anser.ansiToJson(shown, { use_classes: true, remove_empty: true }),
    [shown],
  );

  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [shown]);

  return (
    <div className="group/output relative rounded-lg bg-well">
      {isFolded && (
        <Button look="quiet" className="m-1 text-xs" onClick={() => setWhole(true)}>
          Show earlier output
        </Button>
      )}
      <pre
        ref={box}
        tabIndex={0}
        className="verbatim max-h-80 overflow-y-auto rounded-lg px-3 py-2"
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          isAtEnd.current = scrollHeight - scrollTop - clientHeight < 20;
        }}
      >
        {runs.map((run, index) => (
          <span key={index} style={styleOf(run)}>
            {run.content}
          </span>
        ))}
      </pre>
      <CopyButton
        text={() => withoutColors(text)}
        label="Copy output"
        className="absolute top-0.5 right-2 bg-well opacity-0 group-hover/output:opacity-100 focus:opacity-100"
      />
    </div>
  );
}

/** Maps ANSI colours to six theme colours, so that output is readable in light and dark themes. */
function styleOf({ fg, decorations }: Anser.AnserJsonEntry): CSSProperties {
  const hue = hues.find((name) => fg?.endsWith(name));
  return {
    color: hue
      ? `var(--hue-${hue})`
      : decorations.includes('dim')
        ? 'var(--color-soft)'
        : undefined,
    fontWeight: decorations.includes('bold') ? 600 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  };
}

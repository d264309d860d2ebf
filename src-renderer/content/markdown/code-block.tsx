import { memo, useEffect, useRef, useState, type ReactNode } from 'react';
import { CopyButton } from '../../ui/copy-button';
import { onDemand } from '../../ui/on-demand';
import type { Line } from '../highlight-messages';
import { Highlighting } from '../highlighting';

const Diagram = onDemand(() => import('./diagram'));

interface CodeBlockProps {
  /** The code in parts. Only the last part can still grow. */
  readonly texts: readonly string[];
  readonly language: string;
  readonly isClosed: boolean;
}

export function CodeBlock({ texts, language, isClosed }: CodeBlockProps): ReactNode {
  const [isDrawn, setDrawn] = useState(false);
  const diagram = language === 'mermaid' && isClosed && texts.length === 1 ? texts[0] : undefined;
  return (
    <figure className="rounded-lg bg-well">
      <figcaption className="flex h-8 items-center justify-between pr-1 pl-3 text-xs text-soft select-none">
        <span>{language}</span>
        <CopyButton text={() => texts.join('').replace(/\r?\n$/, '')} label="Copy code" />
      </figcaption>
      {diagram && <Diagram text={diagram} onDrawn={setDrawn} />}
      <pre
        tabIndex={0}
        hidden={isDrawn}
        className="overflow-x-auto rounded-b-lg px-3 pb-2.5 font-mono text-xs/5"
      >
        <code>
          {texts.map((text, index) => (
            <Part key={index} text={text} before={texts[index - 1]} language={language} />
          ))}
        </code>
      </pre>
    </figure>
  );
}

interface PartProps {
  readonly text: string;
  readonly before: string | undefined;
  readonly language: string;
}

/** A part is highlighted only near the viewport, because tokens use far more memory than text. */
const Part = memo(function Part({ text, before, language }: PartProps): ReactNode {
  const element = useRef<HTMLSpanElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (seen) => setNear(seen.at(-1)?.isIntersecting ?? false),
      { scrollMargin: '400px' },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return (
    <span ref={element} className="block">
      {isNear ? <Coloured text={text} before={before} language={language} /> : text}
    </span>
  );
});

function Coloured({ text, before, language }: PartProps): ReactNode {
  const [lines, setLines] = useState<readonly Line[]>([]);
  const [highlighting] = useState(() => new Highlighting(setLines));
  useEffect(
    () => highlighting.request({ text, before, language }),
    [highlighting, text, before, language],
  );
  useEffect(() => () => highlighting.cancel(), [highlighting]);

  // Highlighting lags behind streamed text, so the newest lines are shown plain.
  const coloured: Line[] = [];
  let offset = 0;
  for (const line of lines) {
    if (!text.startsWith(line.text, offset)) break;
    coloured.push(line);
    offset += line.text.length;
  }
  return (
    <>
      {coloured.map((line, index) => (
        <ColouredLine key={index} line={line} />
      ))}
      {text.slice(offset)}
    </>
  );
}

const ColouredLine = memo(function ColouredLine({ line }: { line: Line }): ReactNode {
  return line.tokens.map(({ content, color }, index) =>
    color ? (
      <span key={index} style={{ color }}>
        {content}
      </span>
    ) : (
      content
    ),
  );
});

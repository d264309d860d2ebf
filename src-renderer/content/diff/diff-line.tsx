import { memo, useEffect, useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { DiffLine } from '#contract/diff';
import { counted } from '#contract/amounts';
import { isOn, lineCharacters, type Diff, type Side } from './diff';
import { changedWords, piecesOf } from './line-pieces';

interface LineProps {
  readonly diff: Diff;
  readonly at: number;
  /** Set for one half of a split view. */
  readonly side?: Side;
  readonly isChosen?: boolean;
  /** Makes the line numbers a button. The enclosing list handles the button's events. */
  readonly takesComments?: boolean;
}

export const DiffLineView = memo(function DiffLineView(props: LineProps): ReactNode {
  const { diff, at, side, isChosen, takesComments } = props;
  const line = diff.lines[at];
  if (!line || (side && !isOn(side, line))) return <div className="bg-well/60" />;

  const sides: readonly Side[] = side ? [side] : ['old', 'new'];
  const numbers =
    diff.isNumbered && sides.map((one) => <span key={one}>{isOn(one, line) && line[one]}</span>);
  const label = line.sign === '-' ? `removed line ${line.old}` : `line ${line.new}`;
  return (
    <div
      className="diff-line"
      data-sign={line.sign}
      data-at={at}
      data-chosen={isChosen || undefined}
      style={{ '--digits': diff.digits } as CSSProperties}
    >
      {takesComments ? (
        <button
          type="button"
          tabIndex={-1}
          aria-label={`Comment on ${label}`}
          className="diff-gutter"
        >
          {numbers}
        </button>
      ) : (
        numbers && <span className="diff-gutter">{numbers}</span>
      )}
      <span className="diff-sign">{line.sign}</span>
      <Code diff={diff} at={at} line={line} />
    </div>
  );
});

function Code({ diff, at, line }: { diff: Diff; at: number; line: DiffLine }): ReactNode {
  const tokens = useStore(diff.colours, (colours) => colours.get(at));
  const [shown, setShown] = useState(lineCharacters);
  useEffect(() => diff.watch(at), [diff, at]);

  const partner = line.sign === ' ' ? undefined : diff.lines[diff.partnerOf(at) ?? -1];
  const changed = useMemo(() => changedWords(line, partner), [line, partner]);
  const hasReturn = line.text.endsWith('\r');
  const length = line.text.length - Number(hasReturn);
  const pieces = piecesOf(line.text.slice(0, Math.min(shown, length)), tokens, changed);

  return (
    <span className="diff-code">
      <code>
        {pieces.map(({ text, color, isChanged }, index) => {
          const Piece = isChanged ? 'mark' : 'span';
          return (
            <Piece key={index} style={{ color }}>
              {text}
            </Piece>
          );
        })}
        {length > shown && (
          <button
            type="button"
            className="diff-remark underline"
            onClick={() => setShown(shown * 10)}
          >
            {counted(length - shown, 'more character')}
          </button>
        )}
        {hasReturn && partner && !partner.text.endsWith('\r') && (
          <i className="diff-remark">CRLF</i>
        )}
        {line.lacksEnd && <i className="diff-remark">no line end</i>}
      </code>
    </span>
  );
}

import type { FileDiff } from '#contract/transcript';
import { structuredPatch } from 'diff';
import { useMemo, useState, type ReactNode } from 'react';
import { Button } from '../ui/button';
import { ChangedFile } from './changed-file';
import { LineCounts } from './line-counts';

const foldedLines = 400;
const diffBudgetMs = 200;

const lineLooks: Record<string, string> = {
  '+': 'bg-good/12',
  '-': 'bg-danger/12',
  '@': 'bg-well text-soft',
  '\\': 'text-soft',
};

export function DiffView({ diff }: { diff: FileDiff }): ReactNode {
  const { path, oldText, newText, skippedLines = 0 } = diff;
  const lines = useMemo(
    () => diffLines(oldText ?? '', newText, skippedLines),
    [oldText, newText, skippedLines],
  );
  const [isWhole, setWhole] = useState(false);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;

  return (
    <figure className="overflow-hidden rounded-lg border bg-page">
      <figcaption className="flex min-h-8 items-center gap-2 border-b px-3 text-xs">
        <ChangedFile file={path}>
          {oldText === null && <span className="text-soft">new file</span>}
          <LineCounts added={count('+')} removed={count('-')} />
        </ChangedFile>
      </figcaption>
      <pre tabIndex={0} className="verbatim max-h-80 overflow-y-auto -outline-offset-2">
        {(isWhole ? lines : lines.slice(0, foldedLines)).map((line, index) => (
          <span key={index} className={`block px-3 ${lineLooks[line.charAt(0)] ?? ''}`}>
            {line}
          </span>
        ))}
      </pre>
      {!isWhole && lines.length > foldedLines && (
        <Button look="quiet" className="m-1" onClick={() => setWhole(true)}>
          Show all {lines.length} lines
        </Button>
      )}
    </figure>
  );
}

function diffLines(oldText: string, newText: string, skippedLines: number): string[] {
  const patch = structuredPatch('', '', oldText, newText, '', '', {
    context: 3,
    timeout: diffBudgetMs,
  });
  if (patch) {
    const lines = patch.hunks.flatMap((hunk) => [
      `@@ line ${skippedLines + hunk.newStart}`,
      ...hunk.lines,
    ]);
    // Agents send fragments of files, of which this remark would be untrue.
    return lines.filter((line) => !line.startsWith('\\'));
  }
  const signed = (sign: string, text: string): string[] =>
    text.split('\n').map((line) => sign + line);
  return [...signed('-', oldText), ...signed('+', newText)];
}

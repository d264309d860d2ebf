import { use, useMemo, useState, type ReactNode } from 'react';
import { parseDiff, signed } from '#contract/diff';
import { Button } from '../ui/button';
import { CopyButton } from '../ui/copy-button';
import { Diff } from './diff/diff';
import { DiffLineView } from './diff/diff-line';
import { FileLink } from './file-link';
import { relativeTo } from './paths';
import { readLinesOf } from './read-lines';
import { RevealedContext } from './revealed';
import { ShownFolderContext } from './shown-folder';

const foldedLines = 400;

/** Shows what a tool read from one file, in the colours of the file's language. */
export function FileExcerpt({ path, output }: { path: string; output: string }): ReactNode {
  const folder = use(ShownFolderContext);
  const { lines, firstNumber, remark } = useMemo(() => readLinesOf(output), [output]);
  const unchanged = useMemo(() => {
    const parsed = parseDiff(signed(' ', `${lines.join('\n')}\n`), (firstNumber ?? 1) - 1);
    return new Diff(parsed, path, firstNumber !== null);
  }, [path, lines, firstNumber]);
  const [isUnfolded, setUnfolded] = useState(false);
  // Find may have led to any of the lines.
  const isWhole = use(RevealedContext) || isUnfolded || lines.length <= foldedLines;

  return (
    <figure className="overflow-hidden rounded-lg border bg-page">
      <figcaption className="flex min-h-8 items-center gap-2 border-b pr-1 pl-3 text-xs">
        <span className="verbatim min-w-0 flex-1" title={path}>
          <FileLink file={path} line={firstNumber ?? undefined}>
            {relativeTo(folder.path, path)}
          </FileLink>
        </span>
        <CopyButton text={() => lines.join('\n')} label="Copy output" />
      </figcaption>
      <div tabIndex={0} className="max-h-80 overflow-y-auto py-1 -outline-offset-2">
        {(isWhole ? lines : lines.slice(0, foldedLines)).map((_, at) => (
          <DiffLineView key={at} diff={unchanged} at={at} side="new" />
        ))}
        {remark && <p className="verbatim px-3 pt-1 text-soft">{remark}</p>}
      </div>
      {!isWhole && (
        <Button look="quiet" className="m-1" onClick={() => setUnfolded(true)}>
          Show all {lines.length} lines
        </Button>
      )}
    </figure>
  );
}

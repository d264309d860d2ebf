import { SquareArrowOutUpRight } from 'lucide-react';
import { use, useMemo, useState, type ReactNode } from 'react';
import { diffOfTexts, parseDiff, type Span } from '#contract/diff';
import type { FileDiff } from '#contract/transcript';
import { Button, IconButton } from '../../ui/button';
import { FileLink } from '../file-link';
import { LineCounts } from '../line-counts';
import { relativeTo } from '../paths';
import { ShownFolderContext } from '../shown-folder';
import { Diff } from './diff';
import { DiffBar } from './diff-bar';
import { DiffLineView } from './diff-line';
import { rowsOf } from './diff-rows';

const foldedRows = 400;

export function ToolDiff({ change }: { change: FileDiff }): ReactNode {
  const { path, oldText, newText, skippedLines } = change;
  const folder = use(ShownFolderContext);
  const diff = useMemo(() => {
    // Agents send fragments of files, so a missing final newline should not be flagged.
    const ended = (text: string): string => (/(^|\n)$/.test(text) ? text : `${text}\n`);
    const lines = parseDiff(diffOfTexts(ended(oldText ?? ''), ended(newText)), skippedLines);
    return new Diff(lines, path, skippedLines !== undefined);
  }, [path, oldText, newText, skippedLines]);
  const [opened, setOpened] = useState<readonly Span[]>([]);
  const [isWhole, setWhole] = useState(false);
  const rows = rowsOf(diff, opened, false).filter((row) => row.kind === 'line' || row.gap);
  const count = (sign: string): number => diff.lines.filter((line) => line.sign === sign).length;
  const first = diff.isNumbered ? diff.lines.find(({ sign }) => sign !== ' ') : undefined;

  return (
    <figure className="overflow-hidden rounded-lg border bg-page">
      <figcaption className="flex min-h-8 items-center gap-2 border-b px-3 text-xs">
        <span className="verbatim min-w-0 flex-1" title={path}>
          <FileLink file={path} line={first && first.new + Number(first.sign === '-')}>
            {relativeTo(folder.path, path)}
          </FileLink>
        </span>
        {oldText === null && <span className="text-soft">new file</span>}
        <LineCounts added={count('+')} removed={count('-')} />
        {folder.open && (
          <IconButton
            icon={SquareArrowOutUpRight}
            label="Open the file"
            className="-mr-2 [&_svg]:size-3.5"
            onClick={() => folder.open?.(path)}
          />
        )}
      </figcaption>
      <div tabIndex={0} className="max-h-80 overflow-y-auto -outline-offset-2">
        {(isWhole ? rows : rows.slice(0, foldedRows)).map((row) =>
          row.kind === 'line' ? (
            <DiffLineView key={row.at} diff={diff} at={row.at} />
          ) : (
            <DiffBar
              key={`before ${row.at}`}
              diff={diff}
              gap={row.gap}
              onOpen={(lines) => setOpened([...opened, lines])}
            />
          ),
        )}
      </div>
      {!isWhole && rows.length > foldedRows && (
        <Button look="quiet" className="m-1" onClick={() => setWhole(true)}>
          Show all {rows.length} lines
        </Button>
      )}
    </figure>
  );
}

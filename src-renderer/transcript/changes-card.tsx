import type { ChangedFile, TurnChanges } from '#contract/changes';
import { Redo2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { ChangeIcon } from '../content/change-icon';
import { FilePath, NamedFiles } from '../content/file-path';
import { LineCounts } from '../content/line-counts';
import { Panel } from '../navigation/panel';
import { Undoing } from '../operations/undoing';
import { counted } from '../ui/amounts';
import { Button } from '../ui/button';
import { PageLink } from '../ui/page-link';

const shownAtFirst = 6;

/** With no `turnId` it is only to be read. */
export function ChangesCard({
  changes,
  turnId,
}: {
  changes: TurnChanges;
  turnId: string | null;
}): ReactNode {
  const undoing = useStoreOf(Undoing);
  const panel = useStoreOf(Panel);
  const [isWhole, setWhole] = useState(false);
  const { files, count, undone, uncovered, canUndo } = changes;
  const shown = isWhole || count <= shownAtFirst + 1 ? files : files.slice(0, shownAtFirst);
  const propose = (kind: 'undo' | 'redo') => () => turnId && undoing.propose({ kind, turnId });
  const review =
    canUndo && turnId
      ? (path?: string) => panel.show({ scope: { kind: 'turn', turnId }, path })
      : undefined;

  return (
    <div className="py-2">
      <div role="group" aria-label="Changed files" className="divide-y rounded-lg border">
        <div className="flex min-h-10 flex-wrap items-center gap-x-2.5 gap-y-1 py-1.5 pr-1.5 pl-3">
          <span className="font-medium">
            {count > 0 ? `${counted(count, 'file')} changed` : 'No covered file changed'}
          </span>
          {count > 0 && <LineCounts {...changes} />}
          {undone > 0 && (
            <span className="text-xs text-soft">
              {undone < count ? `${undone} undone` : 'Undone'}
            </span>
          )}
          <span className="ml-auto flex items-center gap-1.5">
            {count > 0 && !canUndo && (
              <span className="pr-1.5 text-xs text-soft">Its checkpoints are not kept</span>
            )}
            {count > 0 && canUndo && turnId && (
              <>
                {undone > 0 && undone < count && (
                  <Button look="quiet" onClick={propose('undo')}>
                    Put back the rest
                  </Button>
                )}
                <Button onClick={() => review?.()}>Review</Button>
                <Button onClick={propose(undone > 0 ? 'redo' : 'undo')}>
                  {undone > 0 ? <Redo2 className="size-3.5" /> : <Undo2 className="size-3.5" />}
                  {undone > 0 ? 'Redo' : 'Undo'}
                </Button>
              </>
            )}
          </span>
        </div>
        {count > 0 && (
          <div className="px-3 py-1.5">
            <ul>
              {shown.map((file) => (
                <FileRow key={file.path} file={file} onOpen={review} />
              ))}
            </ul>
            {shown.length < files.length && (
              <Button look="quiet" className="-ml-2" onClick={() => setWhole(true)}>
                Show {count - shown.length} more
              </Button>
            )}
            {isWhole && files.length < count && (
              <p className="py-1 text-soft">and {count - files.length} more</p>
            )}
          </div>
        )}
        {uncovered.length > 0 && (
          <div className="px-3 py-2">
            <NamedFiles label="Not covered, so Undo leaves them alone" files={uncovered} />
          </div>
        )}
      </div>
    </div>
  );
}

function FileRow({
  file: { path, kind, added, removed, isUndone },
  onOpen,
}: {
  file: ChangedFile;
  onOpen?: (path: string) => void;
}): ReactNode {
  return (
    <li className="flex min-h-6 items-center gap-2">
      <ChangeIcon kind={kind} />
      <span className={`flex min-w-0 flex-1 ${isUndone ? 'line-through decoration-soft' : ''}`}>
        {onOpen ? (
          <PageLink onFollow={() => onOpen(path)}>
            <FilePath path={path} />
          </PageLink>
        ) : (
          <FilePath path={path} />
        )}
        {isUndone && <span className="sr-only">, undone</span>}
      </span>
      {added === null || removed === null ? (
        <span className="text-xs text-soft">binary</span>
      ) : (
        <LineCounts added={added} removed={removed} />
      )}
    </li>
  );
}

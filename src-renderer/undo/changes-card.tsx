import { TurnCheck } from '../checks/check-marks';
import type { TurnChanges } from '#contract/changes';
import { Redo2, Undo2, UserPen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Disclosure } from '../content/disclosure';
import { NamedFiles } from '../content/file-path';
import { LineCounts } from '../content/line-counts';
import { Panel } from '../navigation/panel';
import { Undoing } from './undoing';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';
import { ChangedFiles } from './changed-files';

const namedAtMost = 3;

interface ChangesCardProps {
  readonly changes: TurnChanges;
  readonly turnId: string | null;
  /** A rewound turn offers only Redo, for the file changes that were undone. */
  readonly isRewound: boolean;
}

export function ChangesCard(props: ChangesCardProps): ReactNode {
  const { uncovered, others } = props.changes;
  const hasOwn = isUndoable(props.changes) || uncovered.length > 0;
  if (!hasOwn && !others) return null;
  return (
    <div className="space-y-1 py-2">
      {hasOwn && <OwnChanges {...props} />}
      <OthersChanges {...props} />
    </div>
  );
}

function OwnChanges(props: ChangesCardProps): ReactNode {
  const panel = useStoreOf(Panel);
  const undoing = useStoreOf(Undoing);
  const { changes, turnId, isRewound } = props;
  const { files, count, undone, uncovered, canUndo, problem, takenBack, operation } = changes;
  const uncertain = files.filter(({ doubt }) => doubt).length;
  const isLive = canUndo && turnId !== null && !isRewound;
  const review = isLive
    ? (path?: string) => panel.show({ scope: { kind: 'turn', turnId }, path })
    : undefined;
  const summary = [
    uncertain > 0 && `${uncertain}${files.length < count ? ' or more' : ''} uncertain`,
    operation && `${operation} left unfinished`,
    undone > 0 && (undone < count ? `${undone} undone` : 'Undone'),
  ];

  return (
    <div role="group" aria-label="Changed files" className="divide-y rounded-lg border">
      <div className="flex min-h-10 flex-wrap items-center gap-x-2.5 gap-y-1 py-1.5 pr-1.5 pl-3">
        <span className="font-medium">{headingOf(changes)}</span>
        {count > 0 && !problem && <LineCounts {...changes} />}
        <span className="text-xs text-soft">{summary.filter(Boolean).join(' · ')}</span>
        {turnId && !isRewound && <TurnCheck turnId={turnId} />}
        {isUndoable(changes) && <Actions {...props} onReview={review} />}
      </div>
      {problem && (
        <p className="px-3 py-2 wrap-anywhere text-warn select-text">
          The checkpoint after this turn failed, so more files may have changed. The turn can still
          be undone. {problem}
        </p>
      )}
      {takenBack && isLive && (
        <div className="flex items-center gap-2 bg-warn/5 py-1.5 pr-1.5 pl-3">
          <p className="min-w-0 flex-1 wrap-anywhere">
            This turn took back edits that you made in {namesOf(takenBack)}.
          </p>
          <Button onClick={() => undoing.keepMine(turnId)}>Keep mine</Button>
        </div>
      )}
      {count > 0 && (
        <div className="px-3 py-1.5">
          <ChangedFiles files={files} count={count} hasLineCounts={!problem} onOpen={review} />
        </div>
      )}
      {uncovered.length > 0 && (
        <div className="px-3 py-2">
          <NamedFiles label="Not covered, so Undo leaves them alone" files={uncovered} />
        </div>
      )}
    </div>
  );
}

function Actions(props: ChangesCardProps & { onReview?: () => void }): ReactNode {
  const undoing = useStoreOf(Undoing);
  const { changes, turnId, isRewound, onReview } = props;
  const { count, undone, canUndo, hasUndone = undone > 0 } = changes;
  if (!canUndo || !turnId) {
    return <span className="ml-auto pr-1.5 text-xs text-soft">Its checkpoints are not kept</span>;
  }
  const undo = (): void => undoing.propose({ kind: 'undo', turnId });

  return (
    <span className="ml-auto flex items-center gap-1.5">
      {hasUndone && undone < count && !isRewound && (
        <Button look="quiet" onClick={undo}>
          Undo the rest
        </Button>
      )}
      {onReview && <Button onClick={() => onReview()}>Review</Button>}
      {(hasUndone || !isRewound) && (
        <Button onClick={hasUndone ? () => undoing.propose({ kind: 'redo', turnId }) : undo}>
          {hasUndone ? <Redo2 className="size-3.5" /> : <Undo2 className="size-3.5" />}
          {hasUndone ? 'Redo' : 'Undo'}
        </Button>
      )}
    </span>
  );
}

/** The user may revert these too, because a file watcher that the turn started may have made them. */
function OthersChanges({ changes, turnId, isRewound }: ChangesCardProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const { others, canUndo } = changes;
  if (!others) return null;
  const { files, count } = others;
  const hasStanding = files.length < count || files.some(({ isUndone }) => !isUndone);

  return (
    <Disclosure
      id={`${turnId}/others`}
      icon={UserPen}
      summary={`You or another program edited ${counted(count, 'file')} during this turn`}
    >
      <ChangedFiles files={files} count={count} />
      {canUndo && turnId && (
        <div className="flex gap-1.5">
          {hasStanding && !isRewound && (
            <Button onClick={() => undoing.propose({ kind: 'undo', turnId, ofOthers: true })}>
              Revert these edits
            </Button>
          )}
          {files.some(({ isUndone }) => isUndone) && (
            <Button onClick={() => undoing.propose({ kind: 'redo', turnId, ofOthers: true })}>
              Bring back these edits
            </Button>
          )}
        </div>
      )}
    </Disclosure>
  );
}

function isUndoable({ count, problem, operation }: TurnChanges): boolean {
  return count > 0 || !!problem || !!operation;
}

function headingOf({ count, problem }: TurnChanges): string {
  if (count > 0) return `${problem ? 'At least ' : ''}${counted(count, 'file')} changed`;
  return problem ? 'Files may have changed' : 'No covered file changed';
}

function namesOf(paths: readonly string[]): string {
  return paths.length > namedAtMost ? counted(paths.length, 'file') : paths.join(', ');
}

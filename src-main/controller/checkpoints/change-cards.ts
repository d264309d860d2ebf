import { listedFiles, type TurnChanges } from '#contract/changes';
import type { LedgerEntry, TurnRef } from '../../checkpoints/change-log';
import type { Difference } from '../../checkpoints/difference';
import type { Journal } from '../../transcript/journal';
import { changesKey } from '../../transcript/projection';

/** What the transcript shows of a turn's changes. */
export function summaryOf({ files, uncovered }: Difference): TurnChanges {
  const sum = (count: 'added' | 'removed'): number =>
    files.reduce((total, file) => total + (file[count] ?? 0), 0);
  return {
    files: files.slice(0, listedFiles).map(({ path, before, after, added, removed }) => {
      const kind = before ? (after ? 'edited' : 'deleted') : 'created';
      return { path, kind, added, removed };
    }),
    count: files.length,
    added: sum('added'),
    removed: sum('removed'),
    undone: 0,
    uncovered: uncovered.slice(0, listedFiles),
    canUndo: true,
  };
}

export function showUndone(journal: Journal, turn: TurnRef, ledger: readonly LedgerEntry[]): void {
  const undone = new Set(ledger.flatMap(({ path, isUndone }) => (isUndone ? path : [])));
  revise(journal, turn, ({ files }) => ({
    files: files.map((file) => ({ ...file, isUndone: undone.has(file.path) })),
    undone: undone.size,
  }));
}

export function showCheckpointsGone(journal: Journal, turn: TurnRef): void {
  revise(journal, turn, () => ({ canUndo: false }));
}

function revise(
  journal: Journal,
  { sessionId, turnId }: TurnRef,
  change: (card: TurnChanges) => Partial<TurnChanges>,
): void {
  const body = journal.item(sessionId, changesKey(turnId))?.body;
  if (body?.type === 'changes') journal.append(sessionId, turnId, [{ ...body, ...change(body) }]);
}

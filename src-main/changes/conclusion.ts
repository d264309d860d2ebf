import { isAboutProject, listedFiles, type NamedFile } from '#contract/changes';
import { effectOf, type ChangeLog } from '../checkpoints/change-log';
import { emptyCheckpoint } from '../checkpoints/checkpoint';
import type { Purpose, UndoPlan } from '../checkpoints/unfinished-undos';
import { showUndone } from '../controller/checkpoints/change-cards';
import type { Worktrees } from '../sessions/worktrees';
import type { Journal } from '../transcript/journal';
import { Rewinds, type RewindParts } from './rewinds';

export interface ConclusionParts extends RewindParts {
  readonly changeLog: ChangeLog;
  readonly worktrees: Worktrees;
}

export type Carriage = Pick<UndoPlan, 'sessionId' | 'purpose' | 'steps' | 'entries' | 'leftAlone'>;

/** Records what a plan did, and carries out the rest of its purpose. Call it inside a transaction. */
export function conclude(
  parts: ConclusionParts,
  plan: Carriage,
  failed: readonly NamedFile[],
): void {
  const { journal, turns, changeLog, worktrees } = parts;
  const { sessionId, purpose } = plan;
  const missed = new Set(failed.map(({ path }) => path));
  const entries = plan.entries.filter(({ path }) => !missed.has(path));
  if ('storeId' in purpose) openLedger(changeLog, sessionId, purpose, entries);
  else updateLedgers(parts, sessionId, entries);
  parts.catalog.announce(sessionId);

  const paths = plan.steps.flatMap(({ path }) => (missed.has(path) ? [] : path));
  const files = {
    paths: paths.slice(0, listedFiles),
    count: paths.length,
    leftAlone: [...failed, ...plan.leftAlone].slice(0, listedFiles),
  };
  if (purpose.kind === 'rewind') {
    return new Rewinds(parts).fold(sessionId, purpose.position, files, entries);
  }
  if (purpose.kind === 'undo-rewind') {
    const rewinds = new Rewinds(parts);
    const lost = rewinds
      .stateOf(sessionId, purpose.rewindId)
      .undone.filter(({ turnId }) => !changeLog.find({ sessionId, turnId }))
      .flatMap((turn) => turn.paths)
      .map((path) => ({ path, reason: 'Its checkpoints are not kept' }));
    rewinds.unfold(sessionId, purpose.rewindId);
    const leftAlone = [...files.leftAlone, ...lost];
    return tellLeftAlone(journal, sessionId, 'The rewind was taken back.', leftAlone);
  }
  const id = plan.entries[0]?.turnId ?? '';
  const turnAt = turns.find({ sessionId, id })?.position ?? 0;
  const { kind } = purpose;
  if (isAboutProject(kind)) {
    worktrees.markSettled(worktrees.needed(sessionId).id, id, paths, kind === 'apply');
  }
  const ledger = kind === 'undo' || kind === 'redo' ? {} : { ledgerId: id };
  journal.append(sessionId, null, [{ type: 'restored', kind, turnAt, ...ledger, ...files }]);
}

export function tellLeftAlone(
  journal: Journal,
  sessionId: string,
  lead: string,
  files: readonly NamedFile[],
): void {
  if (files.length === 0) return;
  const lines = files.slice(0, listedFiles).map(({ path, reason }) => `${path}: ${reason}`);
  const text = [`${lead} These files were left alone:`, ...lines].join('\n');
  journal.notice(sessionId, 'warning', text);
}

/** A revert and an Apply get a ledger as a turn has one, under an id of their own. */
function openLedger(
  changeLog: ChangeLog,
  sessionId: string,
  { storeId, madeFolders }: Extract<Purpose, { storeId: string }>,
  entries: UndoPlan['entries'],
): void {
  const turnId = entries[0]?.turnId;
  if (!turnId) return;
  const folders = madeFolders.map(({ path, mode = 0o755 }) => ({ path, mode, isMade: true }));
  const nothing = effectOf(emptyCheckpoint, emptyCheckpoint, { files: [], folders, uncovered: [] });
  // Undoing this brings back what it overwrote, which needs no warning.
  const files = entries.map((entry) => ({ ...entry, hasOverwritten: false }));
  changeLog.open({ sessionId, turnId }, storeId, emptyCheckpoint);
  changeLog.setEffect({ sessionId, turnId }, { ...nothing, files });
}

function updateLedgers(
  { changeLog, journal }: ConclusionParts,
  sessionId: string,
  entries: UndoPlan['entries'],
): void {
  for (const [turnId, own] of Map.groupBy(entries, (entry) => entry.turnId)) {
    const turn = { sessionId, turnId };
    const effect = changeLog.find(turn)?.effect;
    if (!effect) continue;
    const byPath = new Map(
      own.map(({ path, from, to, isUndone, hasOverwritten }) => [
        path,
        { path, from, to, isUndone, hasOverwritten },
      ]),
    );
    const files = effect.files.map((entry) => byPath.get(entry.path) ?? entry);
    changeLog.setEffect(turn, { ...effect, files });
    showUndone(journal, turn, files);
  }
}

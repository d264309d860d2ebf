import assert from 'node:assert';
import { maxListedFiles, type NamedFile } from '#contract/changes';
import type { ChangeSet } from '../checkpoints/change-sets';
import type { EntryUpdate, UndoPlan } from '../checkpoints/unfinished-undos';
import type { Journal } from '../transcript/journal';
import { foldConversation, rewindStateOf, unfoldConversation } from './rewinds';
import { showUndone } from './tracking/change-cards';
import type { UndoParts } from './undo-parts';

/** The files and the git state that a write was unable to change. */
export interface Failures {
  readonly files: readonly NamedFile[];
  readonly git: readonly NamedFile[];
}

export type WrittenPlan = Omit<UndoPlan, 'storeId' | 'foldersToRemove'>;

/** Records a written plan in its change sets and the transcript, and rewinds or restores the conversation. */
export function recordOutcome(parts: UndoParts, plan: WrittenPlan, failures: Failures): void {
  assert(parts.database.connection.inTransaction, 'An outcome is recorded in one transaction.');
  const { journal, turns, changeSets } = parts;
  const { sessionId, purpose } = plan;
  const missed = new Set(failures.files.map(({ path }) => path));
  const updates = plan.updates.filter(({ path }) => !missed.has(path));
  updateChangeSets(parts, plan, updates, failures.git.length === 0);

  const paths = plan.steps.flatMap(({ path }) => (missed.has(path) ? [] : path)).sort();
  const leftAlone = [...failures.git, ...failures.files, ...plan.leftAlone];
  const files = {
    paths: paths.slice(0, maxListedFiles),
    count: paths.length,
    leftAlone: leftAlone.slice(0, maxListedFiles),
  };
  if (purpose.kind === 'rewind') {
    return foldConversation(parts, sessionId, purpose.position, files, updates);
  }
  if (purpose.kind === 'undo-rewind') {
    const lost = rewindStateOf(parts, sessionId, purpose.rewindId)
      .undone.filter(({ turnId }) => !changeSets.find({ sessionId, id: turnId }))
      .flatMap((turn) => turn.paths)
      .map((path) => ({ path, reason: 'Its checkpoints are not kept' }));
    unfoldConversation(parts, sessionId, purpose.rewindId);
    return tellLeftAlone(journal, sessionId, 'The rewind was undone.', [...leftAlone, ...lost]);
  }

  const { kind } = purpose;
  if (kind === 'revert' && purpose.keepsFrom && missed.size === 0) {
    const turn = changeSets.findTurn({ sessionId, id: purpose.keepsFrom });
    if (turn) saveWritten(parts, { ...turn, takenBack: [] });
  }
  const id = (plan.updates[0] ?? plan.git[0])?.changeSetId ?? '';
  const turnAt = turns.find({ sessionId, id })?.position ?? 0;
  const own = kind === 'undo' || kind === 'redo' ? {} : { ledgerId: id };
  const aborted =
    failures.git.length === 0 ? plan.git.find(({ abort }) => abort)?.abort?.name : undefined;
  journal.append(sessionId, null, [{ type: 'restored', kind, turnAt, ...own, ...files, aborted }]);
}

export function tellLeftAlone(
  journal: Journal,
  sessionId: string,
  lead: string,
  files: readonly NamedFile[],
): void {
  if (files.length === 0) return;
  const lines = files.slice(0, maxListedFiles).map(({ path, reason }) => `${path}: ${reason}`);
  const text = [`${lead} These files were left alone:`, ...lines].join('\n');
  journal.notice(sessionId, 'warning', text);
}

function updateChangeSets(
  parts: UndoParts,
  { sessionId, created, foldersToMake, git }: WrittenPlan,
  updates: readonly EntryUpdate[],
  hasAborted: boolean,
): void {
  const byId = Map.groupBy(updates, ({ changeSetId }) => changeSetId);
  const aborts = git.filter(({ abort }) => abort && hasAborted);
  for (const id of new Set([...byId.keys(), ...aborts.map(({ changeSetId }) => changeSetId)])) {
    const changeSet = created ?? parts.changeSets.find({ sessionId, id });
    if (!changeSet) continue;

    const entries = [...changeSet.entries];
    for (const { index, path, from, to, isUndone, hasOverwritten } of byId.get(id) ?? []) {
      // Undoing a revert or an Apply restores whatever it overwrote, so its entries need no overwrite
      // warning.
      entries[index] = {
        ...entries[index],
        path,
        from,
        to,
        isUndone,
        hasOverwritten: !created && hasOverwritten,
      };
    }
    const made = created
      ? foldersToMake.map(({ path, mode = 0o755 }) => ({ path, mode, isMade: true }))
      : [];
    const repositories = changeSet.repositories?.map((change) => {
      const isAborted = aborts.some(
        (step) => step.changeSetId === id && step.place === change.place,
      );
      return isAborted && change.operation
        ? { ...change, operation: { ...change.operation, isAborted } }
        : change;
    });
    saveWritten(parts, {
      ...changeSet,
      entries,
      folders: [...changeSet.folders, ...made],
      repositories,
    });
  }
}

function saveWritten({ changeSets, journal }: UndoParts, changeSet: ChangeSet): void {
  changeSets.save(changeSet);
  changeSets.noteWritten(changeSet);
  showUndone(journal, changeSet);
}

// Handles the requests for Undo, Redo, Rewind and Keep mine.
import { randomUUID } from 'node:crypto';
import { listed } from '#contract/amounts';
import { isRestoring, type UndoPreview } from '#contract/changes';
import type { Resolutions } from '#contract/conflicts';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { shortened } from '../base/shortened';
import type { Purpose } from '../checkpoints/unfinished-undos';
import { describeError } from '../database/storage-failure';
import type { HostFolder } from '../hosts/host';
import { newRevert, previewJob, resumeJob, writeJob, type Job } from './change-writer';
import { recordOutcome } from './record-outcome';
import { defaultTicks, tickedIn, type Ticks, type WantedSlice } from './proposal';
import { rewindStateOf } from './rewinds';
import { resolveTarget, type ResolvedTarget, type SentMessage, type TurnTarget } from './targets';
import { UndoJob } from './undo-job';
import type { UndoParts } from './undo-parts';

const quotedCharacters = 200;

export async function previewUndo(
  parts: UndoParts,
  sessionId: string,
  given: TurnTarget,
  resolutions?: Resolutions,
): Promise<UndoPreview> {
  const { folders } = parts;
  const owner = folders.ownerFor(sessionId, given.kind);
  const folder = given.kind === 'rewind' ? folders.of(owner) : folders.get(owner);
  if (folder) await parts.folderLocks.settled(folder);
  const { target, purpose, turns, wanted } = resolveTarget(parts.journal, sessionId, given);
  const job = new UndoJob(parts, sessionId, purpose, wanted);
  const isRewind = target.kind === 'rewind';
  if (!isRewind && job.slices().length === 0) throw noCheckpoints();

  const notes: string[] = [];
  const proposal = !job.concernsFiles
    ? null
    : await previewJob(parts, job, resolutions).catch((error: unknown) => {
        if (!isRewind) throw error;
        notes.push(`The files cannot be put back. ${describeError(error)}`);
        return null;
      });
  return {
    target,
    message: shortened(turns.at(-1)?.text ?? '', quotedCharacters),
    files: proposal?.files ?? [],
    operation: proposal?.git.operation ?? null,
    notes: [...notes, ...(isRewind ? notesOnGaps(job, turns) : []), ...(proposal?.notes ?? [])],
    running: runningIn(parts, [folder]),
  };
}

export function runningIn(
  { folderLocks, catalog }: UndoParts,
  folders: readonly (HostFolder | null)[],
): UndoPreview['running'] {
  return folders
    .flatMap((folder) => (folder ? folderLocks.running(folder) : []))
    .map(({ sessionId, turnId }) => ({
      sessionId,
      turnId,
      title: catalog.find(sessionId)?.title ?? '',
    }));
}

export function applyUndo(
  parts: UndoParts,
  given: TurnTarget,
  request: Payload<'applyUndo'>,
): Promise<void> {
  const { sessionId } = request;
  const resolve = (target: TurnTarget): ResolvedTarget =>
    resolveTarget(parts.journal, sessionId, target);
  const { target, purpose, wanted } = resolve(given);

  if (purpose.kind === 'rewind') {
    const ticks = request.skipped === 'all' ? null : tickedIn(request);
    // Resolve the target again, because another turn may have started during the wait for the lock.
    return whileSessionStopped(parts, sessionId, () =>
      carryOut(parts, sessionId, purpose, resolve(target).wanted, ticks),
    );
  }
  const job = new UndoJob(parts, sessionId, purpose, wanted);
  if (job.slices().length === 0) throw noCheckpoints();
  return writeJob(parts, job, tickedIn(request));
}

export function undoRewind(
  parts: UndoParts,
  { sessionId, position }: Payload<'undoRewind'>,
): Promise<void> {
  const undone = (): WantedSlice[] =>
    rewindStateOf(parts, sessionId, position).undone.map(({ turnId, paths }) => {
      const own = new Set(paths);
      return { id: turnId, wants: ({ path }) => own.has(path) };
    });
  undone();
  const purpose = { kind: 'undo-rewind', rewindId: position } as const;
  return whileSessionStopped(parts, sessionId, () =>
    carryOut(parts, sessionId, purpose, undone(), defaultTicks),
  );
}

/** Restores the user's edits that a turn reversed. This can be undone like any revert. */
export function keepMine(
  parts: UndoParts,
  { sessionId, turnId }: Payload<'keepMine'>,
): Promise<void> {
  const { storeId, takenBack = [] } = parts.changeSets.findTurn({ sessionId, id: turnId }) ?? {};
  if (!storeId) throw noCheckpoints();
  const key = { sessionId, id: randomUUID() };
  const job: Job = {
    sessionId,
    storeId,
    purpose: { kind: 'revert', keepsFrom: turnId },
    select: () => Promise.resolve(newRevert(key, storeId, takenBack)),
    check({ steps, leftAlone: [obstacle] }) {
      if (steps.length > 0) return;
      const reason = obstacle
        ? `${obstacle.path}: ${obstacle.reason}.`
        : 'Your edits are back already.';
      throw new Refused('conflict', reason);
    },
  };
  return writeJob(parts, job, defaultTicks);
}

/** Finishes or rolls back an interrupted undo. If neither works, the user can leave the files as they are. */
export async function resolveUnfinishedUndo(
  parts: UndoParts,
  { undoId, choice }: Payload<'resolveUnfinishedUndo'>,
): Promise<void> {
  const { unfinishedUndos, journal } = parts;
  const { sessionId, purpose } = unfinishedUndos.get(undoId);
  if (choice === 'leave') {
    const text =
      'The interrupted undo was left unfinished, so only some of its files were restored.';
    const tell = (): void => journal.notice(sessionId, 'warning', text);
    return unfinishedUndos.settle(undoId, () => Promise.resolve(), tell);
  }
  const write = (): Promise<void> => resumeJob(parts, undoId, choice);
  return isRestoring(purpose.kind) ? write() : whileSessionStopped(parts, sessionId, write);
}

/** Performs a rewind or undoes one. If `ticks` is null, only the conversation changes, and not the files. */
async function carryOut(
  parts: UndoParts,
  sessionId: string,
  purpose: Purpose,
  wanted: readonly WantedSlice[],
  ticks: Ticks | null,
): Promise<void> {
  const job = new UndoJob(parts, sessionId, purpose, wanted);
  if (ticks && job.concernsFiles) return writeJob(parts, job, ticks);
  const nothing = { steps: [], foldersToMake: [], git: [], updates: [], leftAlone: [] };
  parts.database.transaction('synced', () =>
    recordOutcome(parts, { sessionId, purpose, ...nothing }, { files: [], git: [] }),
  );
}

/** Runs `work` after stopping the session's turn and check, holding its queue and closing its agent. */
function whileSessionStopped(
  parts: UndoParts,
  sessionId: string,
  work: () => Promise<void>,
): Promise<void> {
  const { locks, dispatcher, controllers, database, folders, folderLocks } = parts;
  return locks.hold(sessionId, async () => {
    const turn = dispatcher.runningTurn(sessionId);
    if (turn) dispatcher.stop(sessionId, turn.id);
    dispatcher.endChecks(sessionId);
    await controllers.find(sessionId)?.free;
    database.transaction('written', () => dispatcher.holdQueue(sessionId));
    const folder = folders.ofSession(sessionId);
    if (folder) await folderLocks.settled(folder);
    await controllers.find(sessionId)?.dropAgent();
    await work();
  });
}

function notesOnGaps(job: UndoJob, turns: readonly SentMessage[]): string[] {
  const known = new Set<string | null>(job.slices().map(({ changeSet }) => changeSet.id));
  const without = turns.filter(({ turnId }) => !known.has(turnId)).reverse();
  const names = without.map(({ text }) => `“${shortened(text.trim(), 60)}”`);
  return names.length > 0
    ? [`These turns have no checkpoint, so their changes stay: ${listed(names)}.`]
    : [];
}

function noCheckpoints(): Refused {
  return new Refused(
    'not_found',
    'These changes cannot be undone or redone, because their checkpoints are gone.',
  );
}

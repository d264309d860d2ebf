// The requests to undo, redo, rewind and apply.
import { isRestoring, type UndoPreview, type UndoTarget } from '#contract/changes';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { shortened } from '../base/shortened';
import type { Purpose } from '../checkpoints/unfinished-undos';
import type { Controllers } from '../controller/controllers';
import { describeError } from '../database/storage-failure';
import type { HostFolder } from '../hosts/host';
import type { Dispatcher } from '../operations/dispatcher';
import type { SessionLocks } from '../sessions/session-locks';
import { conclude, tellLeftAlone } from './conclusion';
import { FolderWriter, removeTemporaries, reversed } from '../checkpoints/folder-writer';
import type { Ticks } from './proposal';
import { Rewinds } from './rewinds';
import { resolveTarget, type Resolved, type SentMessage, type TurnTarget } from './targets';
import { UndoJob, type Wanted } from './undo-job';
import { reachFolder, type WritingParts } from './writing';
import { ApplyJob } from './worktrees/apply-job';

export interface UndoParts extends WritingParts {
  readonly locks: SessionLocks;
  readonly controllers: Controllers;
  readonly dispatcher: Dispatcher;
}

const quotedCharacters = 200;
const namedTurns = 5;

export async function previewUndo(
  parts: UndoParts,
  request: Payload<'previewUndo'>,
): Promise<UndoPreview> {
  const { sessionId } = request;
  const { folders } = parts;
  const owner = folders.ownerFor(sessionId, request.target.kind);
  const folder = request.target.kind === 'rewind' ? folders.of(owner) : folders.get(owner);
  if (folder) await parts.folderLocks.settled(folder);
  if (request.target.kind === 'apply') {
    const found = await new ApplyJob(parts, sessionId).preview();
    const running = runningIn(parts, [folder, folders.ofSession(sessionId)]);
    return { target: request.target, message: '', ...found, running };
  }
  const { target, purpose, turns } = resolveTarget(parts.journal, sessionId, request.target);
  const job = new UndoJob(parts, sessionId, purpose, turns);
  if (target.kind !== 'rewind' && job.records().length === 0) throw noCheckpoints();

  const notes: string[] = [];
  const files = await job.preview().catch((error: unknown) => {
    if (target.kind !== 'rewind') throw error;
    notes.push(`The files cannot be put back. ${describeError(error)}`);
    return [];
  });
  const running = runningIn(parts, [folder]);
  const message = shortened(turns.at(-1)?.text ?? '', quotedCharacters);
  return { target, message, files, notes: [...notes, ...notesOn(job, target, turns)], running };
}

function runningIn(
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

export function applyUndo(parts: UndoParts, request: Payload<'applyUndo'>): Promise<void> {
  const { sessionId } = request;
  if (request.target.kind === 'apply') {
    return new ApplyJob(parts, sessionId).carryOut(tickedIn(request));
  }
  const resolve = (target: TurnTarget): Resolved => resolveTarget(parts.journal, sessionId, target);
  const { target, purpose, turns } = resolve(request.target);

  if (purpose.kind === 'rewind') {
    // Read again, since a turn may have been sent while this waited.
    return whileStill(parts, sessionId, () =>
      carryOut(
        parts,
        sessionId,
        purpose,
        resolve(target).turns,
        request.skipped === 'all' ? null : tickedIn(request),
      ),
    );
  }
  const job = new UndoJob(parts, sessionId, purpose, turns);
  if (job.records().length === 0) throw noCheckpoints();
  return job.carryOut(tickedIn(request));
}

function tickedIn({ shown, skipped, forced }: Payload<'applyUndo'>): Ticks {
  if (skipped === 'all') throw new Refused('invalid', 'No file is ticked.');
  return { shown, skipped, forced };
}

export function undoRewind(
  parts: UndoParts,
  { sessionId, position }: Payload<'undoRewind'>,
): Promise<void> {
  const undone = (): readonly Wanted[] => new Rewinds(parts).stateOf(sessionId, position).undone;
  undone();
  const purpose = { kind: 'undo-rewind', rewindId: position } as const;
  return whileStill(parts, sessionId, () =>
    carryOut(parts, sessionId, purpose, undone(), { skipped: [], forced: [] }),
  );
}

/** Finishes or takes back an undo that was cut short. Where neither can be done, the user may leave it. */
export async function settleUndo(
  parts: UndoParts,
  { undoId, choice }: Payload<'settleUndo'>,
): Promise<void> {
  const { unfinishedUndos, stores, folderLocks, journal } = parts;
  const plan = unfinishedUndos.get(undoId);
  const { sessionId, storeId, purpose } = plan;
  if (choice === 'leave') {
    const text =
      'An undo that was cut short was left as it stood, with only some of its files put back.';
    const tell = (): void => journal.notice(sessionId, 'warning', text);
    return unfinishedUndos.settle(undoId, () => Promise.resolve(), tell);
  }

  const writes = choice === 'finish' ? plan : reversed(plan);
  const write = async (): Promise<void> => {
    const folder = await reachFolder(parts, sessionId, purpose.kind);
    await folderLocks.alone(folder, () =>
      stores.use(storeId, folder.host, async ({ objects }) => {
        // Another window may have chosen meanwhile.
        unfinishedUndos.get(undoId);
        await objects.check(writes.steps.flatMap(({ becomes }) => becomes?.id ?? []));
        await removeTemporaries(folder, writes);
        await unfinishedUndos.settle(
          undoId,
          () => new FolderWriter(objects, folder.cwd, stores.limits.fileBytes).write(writes),
          (failed) =>
            choice === 'finish'
              ? conclude(parts, plan, failed)
              : tellLeftAlone(
                  journal,
                  sessionId,
                  'The undo that was cut short was taken back.',
                  failed,
                ),
        );
      }),
    );
  };
  return isRestoring(purpose.kind) ? write() : whileStill(parts, sessionId, write);
}

/** With no ticks, the files stay as they are. */
async function carryOut(
  parts: UndoParts,
  sessionId: string,
  purpose: Purpose,
  wanted: readonly Wanted[],
  ticks: Ticks | null,
): Promise<void> {
  const job = new UndoJob(parts, sessionId, purpose, wanted);
  if (ticks && job.concernsFiles) return job.carryOut(ticks);
  const nothing = { sessionId, purpose, steps: [], entries: [], leftAlone: [] };
  parts.database.transaction('synced', () => conclude(parts, nothing, []));
}

/** Changes a conversation with its turn stopped and its queue held. Its agent then starts anew. */
function whileStill(parts: UndoParts, sessionId: string, work: () => Promise<void>): Promise<void> {
  const { locks, dispatcher, controllers, database, folders, folderLocks } = parts;
  return locks.hold(sessionId, async () => {
    const turn = dispatcher.runningTurn(sessionId);
    if (turn) dispatcher.stop(sessionId, turn.id);
    await controllers.find(sessionId)?.free;
    database.transaction('written', () => dispatcher.holdQueue(sessionId));
    const folder = folders.ofSession(sessionId);
    if (folder) await folderLocks.settled(folder);
    await controllers.find(sessionId)?.dropAgent();
    await work();
  });
}

function notesOn(job: UndoJob, { kind }: UndoTarget, turns: readonly SentMessage[]): string[] {
  const records = job.records();
  const known = new Set<string | null>(records.map(({ turnId }) => turnId));
  const without = turns.filter(({ turnId }) => !known.has(turnId)).reverse();
  const names = without.slice(0, namedTurns).map(({ text }) => `“${shortened(text.trim(), 60)}”`);
  const more = without.length > namedTurns ? ` and ${without.length - namedTurns} more` : '';
  const hasCommits = kind !== 'redo' && records.some(({ effect }) => effect?.hasHeadMoved);
  return [
    ...(names.length > 0
      ? [`No checkpoint, so its changes stay: ${names.join(', ')}${more}.`]
      : []),
    ...(hasCommits ? ['HEAD moved during the turn. Commits are not undone, only files.'] : []),
  ];
}

function noCheckpoints(): Refused {
  return new Refused('not_found', 'Its checkpoints are gone, so it cannot be undone.');
}

// Runs a folder's check, stores its result, and says where the folder's files stand.
import { randomUUID } from 'node:crypto';
import type { CheckResult, CheckStatus, CheckView } from '#contract/checks';
import type { SavedCheckpoint } from '../checkpoints/checkpoint';
import { describeError } from '../database/storage-failure';
import type { FolderOwner } from '../sessions/session-folders';
import {
  folderIdFor,
  settingsFor,
  targetOf,
  type CheckParts,
  type CheckTarget,
} from './check-parts';
import type { CheckRun } from './check-runs';
import { judge, type Verdict } from './execute';
import { filesOf, readFiles } from './fingerprint';
import { noteOnFailure, noteOnPass } from './notes';

const turnsForNotes = 50;

/** Returns null if the run gave no result. Never rejects. */
export async function check(
  parts: CheckParts,
  target: CheckTarget,
  stop = new AbortController(),
): Promise<CheckResult | null> {
  const { checkRuns, folderLocks } = parts;
  const { folderId, sessionId, folder } = target;
  const run: CheckRun = { folderId, sessionId, stop, startedAt: null, output: '' };
  checkRuns.lastRuns.delete(folderId);
  const running = checkRuns.run(run, async () => {
    showStatus(parts, target, 'checking');
    await folderLocks.settled(folder);
    return store(parts, target, await judge(parts, target, run), run.output);
  });
  if (!run.startedAt) showStatus(parts, target, 'waiting');
  try {
    const result = await running;
    checkRuns.lastRuns.set(folderId, { output: run.output, problem: null });
    return result;
  } catch (error) {
    checkRuns.lastRuns.set(folderId, { output: run.output, problem: describeError(error) });
    return null;
  }
}

/**
 * Gives the owner's session a status, and every other session of the folder that shows one. A session whose
 * check is due keeps that status until its own turn has ended.
 */
export function showStatus(
  parts: CheckParts,
  owner: FolderOwner,
  status: CheckStatus,
  ownStatus = status,
): void {
  const { checkRecords, checkRuns, catalog, publish, log } = parts;
  if (checkRuns.isClosed) return;
  try {
    const folderId = folderIdFor(parts, owner);
    const others = checkRecords
      .sessionsIn(folderId)
      .filter((id) => id !== owner.sessionId && catalog.find(id)?.check !== 'due');
    const session = catalog.find(owner.sessionId ?? '');
    if (session && !(session.turnId && session.check === 'due')) {
      checkRecords.setStatus(session.id, folderId, ownStatus);
    }
    for (const id of others) checkRecords.setStatus(id, folderId, status);
    publish({ type: 'check', workspaceId: owner.workspaceId });
  } catch (error) {
    log('Could not store a check’s status', error);
  }
}

/** Compares the folder's files with the stored results. Null if the project has no check. */
export async function viewOf(parts: CheckParts, owner: FolderOwner): Promise<CheckView | null> {
  const { checkRecords, checkRuns, hosts } = parts;
  const { workspaceId, sessionId } = owner;
  const { check: command } = settingsFor(parts, workspaceId);
  if (!command) return null;
  const key = { workspaceId, command };
  const folderId = folderIdFor(parts, owner);

  let [fingerprint, unreadable]: (string | null)[] = [null, null];
  try {
    const target =
      parts.folders.of(owner) && checkRuns.in(folderId).length === 0 && targetOf(parts, owner);
    if (target && hosts.isReachable(target.folder.host)) {
      ({ fingerprint } = await readFiles(parts, target));
    }
  } catch (error) {
    unreadable = describeError(error);
  }

  const [run] = checkRuns.in(folderId);
  const current = fingerprint ? checkRecords.find(key, fingerprint) : undefined;
  const result = current ?? checkRecords.lastIn(key, folderId) ?? null;
  const settled = current
    ? current.hasPassed
      ? 'passed'
      : 'failed'
    : result && fingerprint
      ? 'changed'
      : 'unchecked';
  return {
    command,
    status: run ? (run.startedAt ? 'checking' : 'waiting') : settled,
    fingerprint: fingerprint ?? null,
    result,
    startedAt: run?.startedAt ?? null,
    problem: unreadable ?? checkRuns.lastRuns.get(folderId)?.problem ?? null,
    ofTurns: sessionId ? checkRecords.ofTurns(key, sessionId) : [],
    bisect: checkRuns.bisects.get(sessionId ?? '')?.view ?? null,
  };
}

/** Reads the folder again, and shows what that gives in the sidebar. */
export async function refreshStatus(parts: CheckParts, owner: FolderOwner): Promise<void> {
  const view = await viewOf(parts, owner);
  showStatus(parts, owner, view?.status ?? 'unchecked');
}

/** The stored result for the files of a checkpoint, if there is one. */
export async function resultAt(
  parts: CheckParts,
  target: CheckTarget,
  checkpoint: SavedCheckpoint,
): Promise<CheckResult | undefined> {
  return parts.checkRecords.find(target, await fingerprintAt(parts, target, checkpoint));
}

export function fingerprintAt(
  { stores }: CheckParts,
  { storeId, folder }: CheckTarget,
  checkpoint: SavedCheckpoint,
): Promise<string> {
  return stores.use(
    storeId,
    folder.host,
    async (open) => (await filesOf(open, folder.cwd, await open.load(checkpoint))).fingerprint,
  );
}

async function store(
  parts: CheckParts,
  target: CheckTarget,
  { hasPassed, files, tookMs }: Verdict,
  output: string,
): Promise<CheckResult> {
  const { workspaceId, sessionId, folderId, command, storeId } = target;
  const { fingerprint } = files;
  const turns = parts.changeSets
    .turnsWithChanges(sessionId ?? '', turnsForNotes)
    .filter((turn) => turn.storeId === storeId && !turn.progress);
  const [last] = turns;
  const turn =
    last && (await fingerprintAt(parts, target, last.last).catch(() => null)) === fingerprint
      ? last
      : null;
  const note = hasPassed
    ? await noteOnPass(target, turns)
    : turn && noteOnFailure(await resultAt(parts, target, turn.opening).catch(() => undefined));
  const result = {
    id: randomUUID(),
    hasPassed,
    fingerprint,
    endedAt: Date.now(),
    tookMs,
    note,
    turnId: turn?.id ?? null,
  };
  parts.checkRecords.add({
    ...result,
    workspaceId,
    sessionId,
    folderId,
    command,
    output: output.toWellFormed(),
  });
  return result;
}

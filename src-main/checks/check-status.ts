// Works out the check status of a folder's current files, and shows it in the sidebar.
import type { CheckStatus, CheckView } from '#contract/checks';
import { describeError } from '../database/storage-failure';
import type { FolderOwner } from '../sessions/session-folders';
import { settingsFor, targetOf, type CheckParts } from './check-parts';
import { readFiles } from './fingerprint';

/**
 * Sets the check status of the owner's session, and of the folder's other sessions that show a
 * status. A session whose check is due keeps that status until its own turn has ended.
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
    const folderId = parts.folders.idOf(owner);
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
  const folderId = parts.folders.idOf(owner);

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
  const idleStatus = current
    ? current.hasPassed
      ? 'passed'
      : 'failed'
    : result && fingerprint
      ? 'changed'
      : 'unchecked';
  return {
    command,
    status: run ? (run.startedAt ? 'checking' : 'waiting') : idleStatus,
    fingerprint: fingerprint ?? null,
    result,
    startedAt: run?.startedAt ?? null,
    problem: unreadable ?? checkRuns.lastRuns.get(folderId)?.problem ?? null,
    ofTurns: sessionId ? checkRecords.ofTurns(key, sessionId) : [],
    bisect: checkRuns.bisects.get(sessionId ?? '')?.view ?? null,
  };
}

/** Reads the folder's files again, and updates the check status in the sidebar. */
export async function refreshStatus(parts: CheckParts, owner: FolderOwner): Promise<void> {
  const view = await viewOf(parts, owner);
  showStatus(parts, owner, view?.status ?? 'unchecked');
}

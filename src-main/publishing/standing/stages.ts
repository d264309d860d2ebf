// Works out the stage that a session's row shows. It is stored, so showing a row never runs git.
import type { Stage, Standing } from '#contract/landing';
import { isCounted } from '../../checkpoints/change-sets';
import type { FolderOwner } from '../../sessions/session-folders';
import type { StandingParts } from '../publishing-parts';
import { readBranch, type Reading } from './standing';

const recentTurns = 50;

export async function restage(parts: StandingParts, owner: FolderOwner): Promise<void> {
  const { folders, hosts, folderLocks } = parts;
  const read = async (): Promise<void> => {
    const folder = folders.of(owner);
    if (!folder || !hosts.isReachable(folder.host) || folderLocks.running(folder).length > 0) {
      return;
    }
    const reading = await readBranch(parts, owner, folder);
    if (reading) storeStages(parts, owner, reading);
  };
  await withWorktreeLock(parts, owner, read);
}

/** Without the lock, removing the worktree would find these git processes in it, and ask about them. */
export function withWorktreeLock<Value>(
  { worktrees }: StandingParts,
  { sessionId }: FolderOwner,
  read: () => Promise<Value>,
): Promise<Value> {
  const worktree = sessionId && worktrees.ofSession(sessionId);
  return worktree ? worktrees.locks.hold(worktree.id, read) : read();
}

export function storeStages(
  parts: StandingParts,
  { workspaceId, sessionId }: FolderOwner,
  reading: Reading,
): void {
  const { branches, catalog, changeSets } = parts;
  const { standing, key } = reading;
  if (!key) return;
  const set = (id: string, stage: Stage | null): void =>
    branches.setStage(id, workspaceId, { branch: key.branch, head: standing.head, stage });
  const worktreeId = sessionId && catalog.folderOf(sessionId).worktreeId;
  if (worktreeId) {
    return catalog.sharing(worktreeId).forEach(({ id }) => set(id, stageOf(standing)));
  }

  // Sessions in the project folder share a branch, so each session's stage depends on the files
  // that its own turns changed.
  const uncommitted = new Set(reading.uncommitted);
  const waiting = branches.sessionsOn(key).filter((id) => {
    const { stage } = branches.localStageOf(id) ?? {};
    return stage !== 'pushed' && stage !== 'merged' && !catalog.folderOf(id).worktreeId;
  });
  for (const id of new Set([...waiting, ...(sessionId ? [sessionId] : [])])) {
    const entries = changeSets.turnsWithChanges(id, recentTurns).flatMap((turn) => turn.entries);
    const paths = entries
      .filter((entry) => isCounted(entry) && !entry.isUndone)
      .map(({ path }) => path);
    const isOwn = id === sessionId;
    const stage = paths.some((path) => uncommitted.has(path))
      ? 'uncommitted'
      : publishedStageOf(standing);
    set(id, isOwn && standing.unfinished ? stageOf(standing) : paths.length > 0 ? stage : null);
  }
}

function stageOf(standing: Standing): Stage | null {
  const { unfinished, uncommitted, isMerged, incoming, base } = standing;
  if (unfinished) return unfinished.unresolved.length > 0 ? 'conflicts' : 'unfinished';
  if (isMerged) return 'merged';
  if (uncommitted > 0) return 'uncommitted';
  if (base?.ahead === 0) return null;
  return incoming?.conflicts.length ? 'conflicts' : publishedStageOf(standing);
}

function publishedStageOf({ remote, isMerged }: Standing): Stage {
  if (isMerged) return 'merged';
  return remote?.commit && remote.unpushed === 0 ? 'pushed' : 'committed';
}

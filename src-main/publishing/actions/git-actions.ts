// Surrounds every git action, whether a turn or a draft runs it.
//
// Invariant: before git begins to move a branch and its files, that move is synced to the branch's record. It
// is cleared only when git has ended by itself and left no file half done, so the record names what was cut short.
import type { FolderLocks } from '../../checkpoints/folder-locks';
import type { Exit, HostFolder } from '../../hosts/host';
import type { Script, ScriptExit, StepRunner } from '../../runtimes/shell/script';
import type { FolderOwner } from '../../sessions/session-folders';
import type { BranchRecords } from '../branch-records';
import type { PullRequestWatcher } from '../pull-requests/watcher';

export interface ActionParts {
  readonly pullRequests: PullRequestWatcher;
  readonly branches: BranchRecords;
  readonly folderLocks: FolderLocks;
}

export async function runGitAction(
  { branches, folderLocks, pullRequests }: ActionParts,
  { workspaceId, sessionId }: FolderOwner,
  folder: HostFolder,
  script: Script,
  runner: StepRunner,
): Promise<ScriptExit> {
  const { checkAsShown, runSteps } = await import('../../runtimes/shell/run-script');
  const { branch, move, project, applied } = script;
  const key = { workspaceId, branch };

  const run = async (): Promise<ScriptExit> => {
    await checkAsShown(folder, script);
    const startedAt = Date.now();
    const stoppedAt = branches.get(key).move ? null : script.operationId;
    if (move) {
      branches.change(key, { move: { ...move, startedAt, hasExited: false } });
      if (sessionId) {
        branches.setStage(sessionId, workspaceId, { branch, head: null, stage: 'unfinished' });
      }
    }
    const exit = await runSteps(folder, script, runner);
    if (move && hasEndedByItself(exit, runner.signal)) {
      const { isLeftHalfDone } = await import('../written-by-git');
      const { code } = exit;
      const isOver = code === 0 || !(await isLeftHalfDone(folder.host, move, { code, stoppedAt }));
      branches.change(key, { move: isOver ? undefined : { ...move, startedAt, hasExited: true } });
    }
    if (applied && exit.code === 0) {
      branches.change({ workspaceId, branch: applied.branch }, { appliedAt: applied.digest });
    }
    if (script.opensPullRequest) void pullRequests.readNow(key, script.opensPullRequest);
    return exit;
  };
  const work = move ? () => branches.whileMoving(key, run) : run;
  return project ? folderLocks.alone({ host: folder.host, cwd: project }, work) : work();
}

/** A shell reports a program that a signal ended as 128 plus the signal's number. 129 is git's usage error. */
function hasEndedByItself({ code, disconnected }: Exit, stopped: AbortSignal): boolean {
  return code === 0 || (code !== null && code <= 129 && !disconnected && !stopped.aborted);
}

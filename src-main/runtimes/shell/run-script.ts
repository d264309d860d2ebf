import { Refused } from '#contract/reply';
import { checkReadyOn } from '../../git/branch';
import { redirectingVariables } from '../../git/environment';
import { git } from '../../git/git';
import { compactPathspecs } from '../../git/pathspecs';
import { findRepository } from '../../git/repository';
import { readOperation } from '../../git/snapshot';
import { resolved } from '../../git/worktrees';
import type { Exit, HostFolder } from '../../hosts/host';
import {
  checkFilesUnchanged,
  type Script,
  type ScriptExit,
  type Step,
  type StepRunner,
} from './script';

function folderOfFiles(folder: HostFolder, { project, files }: Script): HostFolder {
  return project && files ? { host: folder.host, cwd: project } : folder;
}

/** Throws if the folder is no longer as the user saw it. An action may run long after it was chosen. */
export async function checkAsShown(folder: HostFolder, script: Script): Promise<void> {
  const { branch, operationId, refs = {} } = script;
  const place = folderOfFiles(folder, script);
  if (operationId === undefined) await checkReadyOn(place, branch);
  else {
    const repository = await findRepository(folder);
    const operation = repository && (await readOperation(folder, repository));
    if ((operation?.id ?? null) !== operationId) {
      throw new Refused(
        'conflict',
        'Git’s state has changed since you chose this, so nothing was done.',
      );
    }
  }
  for (const [ref, commit] of Object.entries(refs)) {
    if ((await resolved(folder, ref)) === commit) continue;
    const name = ref.replace(/^refs\/(heads|remotes)\//, '');
    throw new Refused('conflict', `${name} has moved since you chose this, so nothing was done.`);
  }
  for (const [cwd, name] of Object.entries(script.checkouts ?? {})) {
    await checkReadyOn({ host: folder.host, cwd }, name);
  }
  await checkFilesUnchanged(place, script);
}

export async function runSteps(
  folder: HostFolder,
  script: Script,
  runner: StepRunner,
): Promise<ScriptExit> {
  const { steps, afterSuccess, afterFailure, push, terminalId, title } = script;
  const { signal } = runner;
  const run = async (given: Step): Promise<Exit> => {
    const { commitPaths, ...command } = given;
    const input = commitPaths
      ? await compactPathspecs(folderOfFiles(folder, script), commitPaths)
      : command.input;
    if (signal.aborted) return { code: null, signal: 'SIGTERM' };
    const step = { ...command, input, excludedEnv: redirectingVariables };
    const mayPrompt = given === steps.at(-1) || given === push?.step;
    return terminalId && mayPrompt ? runner.runInTerminal(step, terminalId) : runner.run(step);
  };

  let exit: Exit = { code: 0, signal: null };
  for (const step of steps) {
    exit = await run(step);
    if (exit.code !== 0) break;
  }
  if (exit.disconnected) return exit;
  const tidying = exit.code === 0 ? afterSuccess : afterFailure;
  if (tidying) await run(tidying);
  if (exit.code === 0) return push ? { ...(await run(push.step)), isOfPush: true } : exit;
  // Git's messages may be translated, so look for conflicts in the index instead.
  const unmerged =
    exit.code === 1 && title?.atConflict && (await git(folder, ['ls-files', '--unmerged', ':/']));
  return { ...exit, isAtConflict: !!unmerged && unmerged.output.length > 0 };
}

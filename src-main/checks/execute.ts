// Runs the check's command, and decides whether its exit code says anything about the files.
//
// Invariant: a verdict is given only if the command ended by itself, and the files were the same from before it
// began until after it ended.
import { listed } from '#contract/amounts';
import { describeExit, lostConnection, type Exit, type HostFolder } from '../hosts/host';
import { runProgram } from '../runtimes/shell/run-command';
import type { CheckParts } from './check-parts';
import { stopped, type CheckRun } from './check-runs';
import { pathsThatDiffer, readFiles, type CheckedFiles } from './fingerprint';

export interface Verdict {
  readonly hasPassed: boolean;
  readonly files: CheckedFiles;
  readonly tookMs: number;
}

interface Place {
  readonly workspaceId: string;
  readonly command: string;
  readonly storeId: string;
  readonly folder: HostFolder;
}

const keptCharacters = 200_000;

/** For each project's check, the files that it is known to rewrite with the same content, as a code generator does. */
const rewrittenByCheck = new Map<string, ReadonlySet<string>>();

/** Throws, with the reason, if the run gives no result. */
export async function judge(parts: CheckParts, place: Place, run: CheckRun): Promise<Verdict> {
  const key = `${place.workspaceId} ${place.command}`;
  const isOwn = (path: string): boolean => !!rewrittenByCheck.get(key)?.has(path);
  const first = await attempt(parts, place, run);
  if (first.rewritten.every(isOwn)) return first;

  // A file was written during the run but has its old content. Either the check rewrote it, or
  // someone edited it and reverted the edit, and then the check may have seen other content. A
  // second run tells which, because only the check would rewrite the same file again.
  run.output = '';
  const second = await attempt(parts, place, run);
  const unexplained = second.rewritten.filter(
    (path) => !first.rewritten.includes(path) && !isOwn(path),
  );
  if (unexplained.length > 0) throw changedMeanwhile(unexplained);
  rewrittenByCheck.set(key, new Set(second.rewritten));
  return second;
}

async function attempt(
  parts: CheckParts,
  place: Place,
  run: CheckRun,
): Promise<Verdict & { rewritten: string[] }> {
  const { folder, command } = place;
  const { signal } = run.stop;
  const before = await readFiles(parts, place, signal);
  const changeTimes = async (): Promise<Map<string, number>> => {
    const found = await folder.host.disk.inspect(folder.cwd, [...before.states.keys()]);
    return new Map([...found].map(([path, { changedAt }]) => [path, changedAt]));
  };
  const timesBefore = await changeTimes();

  const startedAt = Date.now();
  const exit = await runLine(parts, folder, command, run);
  const tookMs = Date.now() - startedAt;
  if (exit.code === null) throw stopped(`The check ${describeExit(exit)}, so it gave no result.`);

  const after = await readFiles(parts, place, signal);
  if (after.fingerprint !== before.fingerprint) {
    throw changedMeanwhile(pathsThatDiffer(before.states, after.states));
  }
  return {
    hasPassed: exit.code === 0,
    files: before,
    tookMs,
    rewritten: pathsThatDiffer(timesBefore, await changeTimes()),
  };
}

/**
 * Runs a command line with no input, and ends every process that it started. Throws if it is
 * stopped, times out or loses its connection.
 */
export async function runLine(
  { ledger, providers, checkRuns }: CheckParts,
  folder: HostFolder,
  line: string,
  run: CheckRun,
): Promise<Exit> {
  const { signal } = run.stop;
  const scope = ledger.createScope(folder);
  if (run.sessionId) ledger.assign(scope, run.sessionId);
  const minutes = Math.round(checkRuns.longestMs / 60_000);
  const tooLong = stopped(
    `The check was stopped after ${minutes} minutes, and gave no result. If it watches for changes, use a command that runs once.`,
  );
  const timer = setTimeout(() => run.stop.abort(tooLong), checkRuns.longestMs);
  const end = (): void => void scope.reapAll().catch(() => undefined);
  signal.addEventListener('abort', end);
  try {
    const shell = await folder.host.shellCommand(line);
    const env = { ...providers.blankedKeyVariables(), ...shell.env, CI: 'true' };
    const onOutput = (text: string): void =>
      void (run.output = (run.output + text).slice(-keptCharacters));
    const exit = await (await runProgram(scope, { ...shell, env }, onOutput, signal)).exited;
    signal.throwIfAborted();
    if (exit.disconnected) throw stopped(`${lostConnection} The check gave no result.`);
    return exit;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
    await scope.reapAll();
  }
}

function changedMeanwhile(paths: readonly string[]): Error {
  return stopped(
    `These files changed while the check ran, so it gave no result: ${listed(paths)}. If the check writes them, have git ignore them.`,
  );
}

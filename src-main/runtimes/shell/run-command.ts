import type { Command, Exit } from '../../hosts/host';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { Step } from './script';

export interface RunningCommand {
  readonly pid: number;
  readonly exited: Promise<Exit>;
}

/** Starts a model's command line in the host's shell. See `runProgram`. */
export async function runCommand(
  scope: ProcessScope,
  line: string,
  onOutput: (text: string) => void,
  stopped: AbortSignal,
  env?: Command['env'],
): Promise<RunningCommand> {
  const { shell } = await scope.folder.host.platform();
  return runProgram(scope, { ...shell.command(line), env }, onOutput, stopped);
}

/**
 * Starts a program as a tool, and returns once its process is recorded. Output is reported until the program
 * exits. After that the pipes are still drained, so that processes it left in the background do not block.
 */
export async function runProgram(
  scope: ProcessScope,
  { input, ...command }: Step,
  onOutput: (text: string) => void,
  stopped: AbortSignal,
): Promise<RunningCommand> {
  const child = await scope.spawn(command, 'tool', { unwanted: stopped });
  let running = true;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => running && onOutput(text));
  }
  child.stdin.end(input);
  const exited = child.exited.finally(() => (running = false));
  await scope.track(child);
  // A Stop during the spawn would have missed this process, so reap again.
  if (stopped.aborted) await scope.reapTurn();
  return { pid: child.pid, exited };
}

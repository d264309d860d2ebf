import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Child, Exit } from './host';

/** How long output may trail a process whose children keep its pipes open. */
const trailingOutputMs = 50;

/** Waits until a spawned process is really running. */
export async function adoptChild(process: ChildProcessWithoutNullStreams): Promise<Child> {
  const exited = new Promise<Exit>((resolve) => {
    process.once('close', (code, signal) => resolve({ code, signal }));
    process.once('exit', (code, signal) => {
      // The immediate lets pipes that are already readable be read after a stalled event loop.
      setTimeout(() => setImmediate(resolve, { code, signal }), trailingOutputMs);
    });
  });
  // A write to a process that has ended fails, and its exit is what reports that.
  process.stdin.on('error', () => undefined);

  if (process.pid === undefined) {
    const [error] = (await once(process, 'error')) as [Error];
    throw error;
  }
  const { pid, stdin, stdout, stderr } = process;
  return { pid, stdin, stdout, stderr, exited, abandon: () => void process.kill() };
}

import type { ChildProcessWithoutNullStreams, StdioPipe } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Readable } from 'node:stream';
import type { Child, Exit, RunOptions, RunResult } from './host';

/** How long to wait for more output after a process exits while its children keep its pipes open. */
const trailingOutputMs = 50;
const errorCharacters = 2000;

let devNull: number | undefined;

/**
 * Returns a `stdio` list of three pipes, with /dev/null over every other open descriptor. On Linux a child
 * would inherit Electron 45's descriptors, and a child that holds a page's IPC channel hides that page's
 * crash.
 */
export function isolatedPipes(): StdioPipe[] {
  const pipes: (StdioPipe | 'ignore' | number)[] = ['pipe', 'pipe', 'pipe'];
  if (process.platform === 'linux') {
    devNull ??= fs.openSync('/dev/null', 'r');
    // Reading /proc/self/fd itself uses the lowest free descriptor, so leave that number out.
    const lowestFree = fs.openSync('/dev/null', 'r');
    fs.closeSync(lowestFree);
    const open = new Set(fs.readdirSync('/proc/self/fd').map(Number));
    open.delete(lowestFree);
    // Unused numbers must stay unused, because a failed spawn is reported through a pipe on one of them.
    const highest = Math.max(...open);
    while (pipes.length <= highest) pipes.push(open.has(pipes.length) ? devNull : 'ignore');
  }
  // Node's types guarantee stdin, stdout and stderr only when every entry is a pipe.
  return pipes as StdioPipe[];
}

/** Wraps a spawned process as a `Child`. Rejects if the process failed to start. */
export async function adoptChild(process: ChildProcessWithoutNullStreams): Promise<Child> {
  const exited = new Promise<Exit>((resolve) => {
    process.once('close', (code, signal) => resolve({ code, signal }));
    process.once('exit', (code, signal) => {
      // After an event loop stall, setImmediate lets output that is already waiting be read first.
      setTimeout(() => setImmediate(resolve, { code, signal }), trailingOutputMs);
    });
  });
  // Writing to a process that has exited fails. Callers learn of that from `exited`.
  process.stdin.on('error', () => undefined);

  if (process.pid === undefined) {
    const [error] = (await once(process, 'error')) as [Error];
    throw error;
  }
  const { pid, stdin, stdout, stderr } = process;
  return { pid, stdin, stdout, stderr, exited, abandon: (signal) => void process.kill(signal) };
}

export function tailOf(stream: Readable, length: number): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-length)));
  return () => tail;
}

export async function collect(child: Child, options: RunOptions = {}): Promise<RunResult> {
  const { input, signal, maxBytes = Infinity } = options;
  const chunks: Buffer[] = [];
  let size = 0;
  let errors = '';
  let isCut = false;
  const cut = (): void => {
    isCut = true;
    child.abandon();
  };

  signal?.addEventListener('abort', cut);
  if (signal?.aborted) cut();
  child.stdin.end(input);
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (errors = (errors + text).slice(0, errorCharacters)));
  child.stdout.on('data', (chunk: Buffer) => {
    if (size > maxBytes) return;
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) cut();
  });

  const exit = await child.exited;
  signal?.removeEventListener('abort', cut);
  return { ...exit, output: Buffer.concat(chunks), errors, isCut };
}

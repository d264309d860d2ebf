import type { ChildProcessWithoutNullStreams, StdioPipe } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Readable } from 'node:stream';
import type { Child, Exit, RunOptions, RunResult } from './host';

/** How long output may trail a process whose children keep its pipes open. */
const trailingOutputMs = 50;
const errorCharacters = 2000;

let nothing: number | undefined;

/**
 * Three pipes, and /dev/null over every other open descriptor. On Linux a child would inherit Chromium's,
 * and one that holds a page's end of its channel keeps that page's crash from ever being noticed.
 */
export function isolatedPipes(): StdioPipe[] {
  const pipes: (StdioPipe | 'ignore' | number)[] = ['pipe', 'pipe', 'pipe'];
  if (process.platform === 'linux') {
    nothing ??= fs.openSync('/dev/null', 'r');
    // The listing includes the descriptor that it is read through, which is the lowest free one.
    const lowestFree = fs.openSync('/dev/null', 'r');
    fs.closeSync(lowestFree);
    const open = new Set(fs.readdirSync('/proc/self/fd').map(Number));
    open.delete(lowestFree);
    // The free numbers stay free: a failure to start is reported through a pipe on one of them.
    const highest = Math.max(...open);
    while (pipes.length <= highest) pipes.push(open.has(pipes.length) ? nothing : 'ignore');
  }
  // Node's types promise the three streams only for a list of pipes.
  return pipes as StdioPipe[];
}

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
  return { pid, stdin, stdout, stderr, exited, abandon: (signal) => void process.kill(signal) };
}

/** Follows a stream, and returns a way to read its last characters. */
export function tailOf(stream: Readable, length: number): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-length)));
  return () => tail;
}

/** Feeds a child its input, and reads it to its end. */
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

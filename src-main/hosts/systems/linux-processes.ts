import { closeSync, openSync, read, readdirSync, readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { errorCode } from '../../base/error-code';
import { markerVariable, maxCommandLength, type ProcessInfo } from '../host';

type Stat = Omit<ProcessInfo, 'marker'>;

interface Details extends Pick<ProcessInfo, 'marker' | 'command'> {
  /** When the environment first read as empty. That happens briefly during exec, so it is read again. */
  readonly doubtedSince: number | null;
}

const readsBetweenPauses = 100;
/** Reading one process takes two file descriptors. */
const processesAtOnce = 32;
const rereadForMs = 1000;
const kernelThreadFlag = 0x200000;
const chunkBytes = 32 * 1024;

/**
 * Parses `/proc/PID/stat`. Returns null for a zombie or a kernel thread. Start times count from boot, so
 * `birth` includes the boot id.
 */
export function parseStat(stat: string, bootId: string): Stat | null {
  const fields = fieldsOf(stat);
  const [state, parent, , leader] = fields;
  const startTime = fields[19];
  if (!state || state === 'Z' || state === 'X' || isKernelThread(fields)) return null;
  return {
    pid: parseInt(stat),
    parent: Number(parent),
    leader: Number(leader),
    birth: startTime ? `${bootId}/${startTime}` : null,
    command: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')),
  };
}

/** Returns the fields after the process name, which is in parentheses and may itself contain them. */
function fieldsOf(stat: string): string[] {
  const nameEnd = stat.lastIndexOf(')');
  return nameEnd < 0 ? [] : stat.slice(nameEnd + 2).split(' ');
}

function isKernelThread(fields: readonly string[]): boolean {
  return (Number(fields[6]) & kernelThreadFlag) !== 0;
}

/** Every Stop waits for this table, so reading it makes as few system calls as possible. */
export class LinuxProcessTable {
  readonly #reading = pLimit(processesAtOnce);
  #bootId: string | undefined;
  /** A process's environment changes only on exec, so it is cached and usually read just once. */
  #details = new Map<string, Details>();

  async read(): Promise<ProcessInfo[]> {
    const stats: Stat[] = [];
    for (const [index, pid] of listPids().entries()) {
      if (index % readsBetweenPauses === readsBetweenPauses - 1) await nextTurn();
      const stat = this.#stat(Number(pid));
      if (stat) stats.push(stat);
    }

    const known = this.#details;
    const current = new Map<string, Details>();
    const table = await Promise.all(
      stats.map(async (stat) => {
        const key = `${stat.pid} ${stat.birth} ${stat.command}`;
        const before = known.get(key);
        const details =
          before?.doubtedSince === null ? before : await this.#reading(readDetails, stat, before);
        current.set(key, details);
        return { ...stat, marker: details.marker, command: details.command };
      }),
    );
    this.#details = current;
    return table;
  }

  isCurrent({ pid, birth }: ProcessInfo): boolean {
    return this.#stat(pid)?.birth === birth;
  }

  #stat(pid: number): Stat | null {
    this.#bootId ??= readOrEmpty('/proc/sys/kernel/random/boot_id').trim();
    return parseStat(readOrEmpty(`/proc/${pid}/stat`), this.#bootId);
  }
}

/** Skips kernel threads, which are most of the pids. Outside a container they are all children of pid 2. */
function listPids(): string[] {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  if (!isKernelThread(fieldsOf(readOrEmpty('/proc/2/stat')))) return pids;
  const kernelThreads = new Set(readOrEmpty('/proc/2/task/2/children').split(' '));
  return pids.filter((pid) => !kernelThreads.has(pid));
}

async function readDetails({ pid, command }: Stat, before?: Details): Promise<Details> {
  const readOwn = (name: string) => readMemory(`/proc/${pid}/${name}`).catch(nullIfInaccessible);
  const now = performance.now();
  const [environment, commandLine] = await Promise.all([readOwn('environ'), readOwn('cmdline')]);
  const emptySince = before?.doubtedSince ?? now;
  const needsReread = commandLine === '' || (environment === '' && now - emptySince < rereadForMs);

  const prefix = `${markerVariable}=`;
  const entry = environment?.split('\0').find((variable) => variable.startsWith(prefix));
  return {
    marker: entry?.slice(prefix.length) ?? null,
    command: commandLine?.replaceAll('\0', ' ').trim().slice(0, maxCommandLength) || command,
    doubtedSince: needsReread ? emptySince : null,
  };
}

/** The read is asynchronous, because it blocks for as long as the process is stuck in the kernel. */
async function readMemory(file: string): Promise<string> {
  const descriptor = openSync(file, 'r');
  try {
    const chunks: Buffer[] = [];
    for (;;) {
      const chunk = Buffer.allocUnsafe(chunkBytes);
      const { bytesRead } = await promisify(read)(descriptor, chunk, 0, chunkBytes, null);
      chunks.push(chunk.subarray(0, bytesRead));
      if (bytesRead < chunkBytes) return Buffer.concat(chunks).toString();
    }
  } finally {
    closeSync(descriptor);
  }
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    return nullIfInaccessible(error) ?? '';
  }
}

/**
 * A process may have exited since it was listed, or belong to another user. Any other error, such as running
 * out of descriptors, must not be mistaken for the process being gone.
 */
function nullIfInaccessible(error: unknown): null {
  if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(errorCode(error))) return null;
  throw error;
}

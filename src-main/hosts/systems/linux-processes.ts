import { closeSync, openSync, read, readdirSync, readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { errorCode } from '../../base/error-code';
import { markerVariable, type ProcessInfo } from '../host';

type Stat = Omit<ProcessInfo, 'marker'>;

interface Details extends Pick<ProcessInfo, 'marker' | 'command'> {
  /** Set while its environment reads as empty, as any does in the moment that a program starts. */
  readonly doubtedSince: number | null;
}

const readsBetweenPauses = 100;
/** Each holds two descriptors while it is read. */
const processesAtOnce = 32;
const doubtMs = 1000;
const kernelThreadFlag = 0x200000;
const chunkBytes = 32 * 1024;

/**
 * Reads one `/proc/PID/stat`. Null for a zombie and for a thread of the kernel. Start times count
 * from boot, so a birth names its boot too.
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

/** The fields after the name, which is in brackets and may itself hold brackets and spaces. */
function fieldsOf(stat: string): string[] {
  const nameEnd = stat.lastIndexOf(')');
  return nameEnd < 0 ? [] : stat.slice(nameEnd + 2).split(' ');
}

function isKernelThread(fields: readonly string[]): boolean {
  return (Number(fields[6]) & kernelThreadFlag) !== 0;
}

/** Every Stop waits for a reading, so it makes as few system calls as it can. */
export class LinuxProcessTable {
  readonly #reading = pLimit(processesAtOnce);
  #bootId: string | undefined;
  /** A process's environment changes only with its program, so most are read just once. */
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

/** Most pids are the kernel's threads. Outside a container, they are all children of pid 2. */
function listPids(): string[] {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  if (!isKernelThread(fieldsOf(readOrEmpty('/proc/2/stat')))) return pids;
  const kernelThreads = new Set(readOrEmpty('/proc/2/task/2/children').split(' '));
  return pids.filter((pid) => !kernelThreads.has(pid));
}

async function readDetails({ pid, command }: Stat, before?: Details): Promise<Details> {
  const readOwn = (name: string) => readMemory(`/proc/${pid}/${name}`).catch(nullIfOutOfReach);
  const now = performance.now();
  const [environment, commandLine] = await Promise.all([readOwn('environ'), readOwn('cmdline')]);
  const emptySince = before?.doubtedSince ?? now;
  const isDoubted = commandLine === '' || (environment === '' && now - emptySince < doubtMs);

  const prefix = `${markerVariable}=`;
  const entry = environment?.split('\0').find((variable) => variable.startsWith(prefix));
  return {
    marker: entry?.slice(prefix.length) ?? null,
    command: commandLine?.replaceAll('\0', ' ').trim().slice(0, 500) || command,
    doubtedSince: isDoubted ? emptySince : null,
  };
}

/** Only the read leaves this thread: it blocks for as long as the process is stuck in the kernel. */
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
    return nullIfOutOfReach(error) ?? '';
  }
}

/**
 * A process may end between being listed and being read, or be another user's. Any other failure, such
 * as a lack of descriptors, must not pass for its absence.
 */
function nullIfOutOfReach(error: unknown): null {
  if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(errorCode(error))) return null;
  throw error;
}

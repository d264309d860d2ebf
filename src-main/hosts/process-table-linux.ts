import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { markerVariable, type ProcessInfo } from './host';

type Stat = Omit<ProcessInfo, 'marker'>;
type Details = Pick<ProcessInfo, 'marker' | 'command'>;

const readsBetweenPauses = 100;

/** Reads one `/proc/PID/stat`. Start times count from boot, so a birth names its boot too. */
export function parseStat(stat: string, bootId: string): Stat | null {
  // The name is in brackets, and may itself hold brackets and spaces.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  const [state, parent, , leader] = fields;
  const startTime = fields[19];
  if (nameEnd < 0 || state === 'Z' || state === 'X') return null;
  return {
    pid: parseInt(stat),
    parent: Number(parent),
    leader: Number(leader),
    birth: startTime ? `${bootId}/${startTime}` : null,
    command: stat.slice(stat.indexOf('(') + 1, nameEnd),
  };
}

export class LinuxProcessTable {
  #bootId: string | undefined;
  /** A process's environment changes only with its program, so most are read just once. */
  #details = new Map<string, Details>();

  async read(): Promise<ProcessInfo[]> {
    const stats: Stat[] = [];
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    for (const [index, pid] of pids.entries()) {
      if (index % readsBetweenPauses === readsBetweenPauses - 1) await nextTurn();
      const stat = this.#stat(Number(pid));
      if (stat) stats.push(stat);
    }

    const known = this.#details;
    const current = new Map<string, Details>();
    const table = await Promise.all(
      stats.map(async (stat) => {
        const key = `${stat.pid} ${stat.birth} ${stat.command}`;
        const details = known.get(key) ?? (await readDetails(stat));
        if (details) current.set(key, details);
        return { ...stat, marker: null, ...details };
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

/** Null while the process is between two programs, when both files read as empty. */
async function readDetails({ pid, parent, command }: Stat): Promise<Details | null> {
  const isKernelThread = parent === 2;
  // Asynchronous, because these reads block for as long as the process is stuck in the kernel.
  const [environment, commandLine] = await Promise.all(
    ['environ', 'cmdline'].map((name) =>
      readFile(`/proc/${pid}/${name}`, 'utf8').catch(() => null),
    ),
  );
  if (!isKernelThread && (environment === '' || commandLine === '')) return null;

  const prefix = `${markerVariable}=`;
  const entry = environment?.split('\0').find((variable) => variable.startsWith(prefix));
  return {
    marker: entry?.slice(prefix.length) ?? null,
    command: commandLine?.replaceAll('\0', ' ').trim().slice(0, 500) || command,
  };
}

/** A process may end between being listed and being read. */
function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

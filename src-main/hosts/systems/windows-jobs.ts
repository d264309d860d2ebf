import type { ProcessInfo } from '../host';
import type { ProcessTable } from './system';
import * as api from './windows-api';

interface Job {
  readonly marker: string;
  /** The pid of the job's first process. It plays the part of a POSIX session leader. */
  readonly leader: number;
  readonly handle: api.Handle;
  readonly leaderHandle: api.Handle;
}

/** conhost.exe only provides a console for other processes, and exits with the last of them. */
const consoleHost = /\\conhost\.exe\b/i;

/**
 * Puts each program that a runtime starts in a Job Object. The job lists the program's processes, proves that
 * they are ours, and ends them if Holdfast dies.
 */
export class JobTable implements ProcessTable {
  readonly #jobs = new Set<Job>();

  /** Call this immediately after the spawn. */
  addJob(leader: number, marker: string): void {
    const [handle, leaderHandle] = [api.createJob(), api.openProcess(leader)];
    this.#jobs.add({ marker, leader, handle, leaderHandle });
    if (!api.assignToJob(handle, leaderHandle) && api.parentsByPid().has(leader)) {
      throw new Error(
        'The program was ended, because Windows would not let Holdfast track it for Stop.',
      );
    }

    // Node cannot start a program suspended, so the program may already have children. Add those too.
    const born = api.detailsOf(leader)?.birth ?? 0n;
    const family = new Set([leader]);
    const parents = [...api.parentsByPid()];
    for (const member of family) {
      for (const [pid] of parents.filter(([, parent]) => parent === member)) {
        if ((api.detailsOf(pid)?.birth ?? -1n) < born) continue;
        const child = api.openProcess(pid);
        api.assignToJob(handle, child);
        api.closeHandle(child);
        family.add(pid);
      }
    }
  }

  read(): Promise<ProcessInfo[]> {
    return Promise.resolve([...this.#jobs].flatMap((job) => this.#membersOf(job)));
  }

  isCurrent({ pid, birth }: ProcessInfo): boolean {
    return String(api.detailsOf(pid)?.birth) === birth;
  }

  #membersOf(job: Job): ProcessInfo[] {
    const { marker, leader, handle, leaderHandle } = job;
    const pids = api.pidsInJob(handle);
    if (pids.length === 0) {
      this.#jobs.delete(job);
      for (const one of [handle, leaderHandle]) api.closeHandle(one);
      return [];
    }
    const details = new Map(pids.map((pid) => [pid, api.detailsOf(pid, handle)]));
    return [...details].flatMap(([pid, own]) => {
      if (!own || consoleHost.test(own.command)) return [];
      // An orphan keeps its dead parent's pid, which a newer process may have reused.
      const parentBirth = details.get(own.parent)?.birth;
      const parent = parentBirth !== undefined && parentBirth <= own.birth ? own.parent : 0;
      return {
        pid,
        parent,
        leader,
        marker,
        birth: String(own.birth),
        command: own.command.slice(0, 2000),
      };
    });
  }
}

import type { ProcessInfo } from '../host';
import type { ProcessTable } from './system';
import * as api from './windows-api';

interface Job {
  readonly marker: string;
  /** The pid of the process that it began with. It stands in for a process session. */
  readonly leader: number;
  readonly handle: api.Handle;
  readonly leaderHandle: api.Handle;
}

/** It holds a console for its clients, and ends with the last of them. */
const consoleHost = /\\conhost\.exe\b/i;

/** Each program that a runtime starts has a Job Object: the list of its processes, the proof, and the guardian. */
export class JobTable implements ProcessTable {
  readonly #jobs = new Set<Job>();

  /** Call it straight after the spawn. */
  enrol(leader: number, marker: string): void {
    const [handle, leaderHandle] = [api.createJob(), api.openProcess(leader)];
    this.#jobs.add({ marker, leader, handle, leaderHandle });
    if (!api.assignToJob(handle, leaderHandle) && api.parentsByPid().has(leader)) {
      throw new Error('Windows refused to put it into a job, so Stop could not have ended it.');
    }

    // Node cannot start a program suspended, so a quick one may have started others already.
    const born = api.factsOf(leader)?.birth ?? 0n;
    const family = new Set([leader]);
    const parents = [...api.parentsByPid()];
    for (const member of family) {
      for (const [pid] of parents.filter(([, parent]) => parent === member)) {
        if ((api.factsOf(pid)?.birth ?? -1n) < born) continue;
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
    return String(api.factsOf(pid)?.birth) === birth;
  }

  #membersOf(job: Job): ProcessInfo[] {
    const { marker, leader, handle, leaderHandle } = job;
    const pids = api.pidsInJob(handle);
    if (pids.length === 0) {
      this.#jobs.delete(job);
      for (const one of [handle, leaderHandle]) api.closeHandle(one);
      return [];
    }
    const facts = new Map(pids.map((pid) => [pid, api.factsOf(pid, handle)]));
    return [...facts].flatMap(([pid, own]) => {
      if (!own || consoleHost.test(own.command)) return [];
      // An orphan keeps its dead parent's pid, which a younger process may since have been given.
      const parentBirth = facts.get(own.parent)?.birth;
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

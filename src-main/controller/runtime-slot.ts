import { unlessAborted } from '../base/unless-aborted';
import type { Host, HostFolder } from '../hosts/host';
import type { Runtime, RuntimeContext, RuntimeOptions, StartRuntime } from '../runtimes/runtime';
import type { LiveRuntime, Recipient } from './live-runtime';

export interface Acquisition extends RuntimeOptions, Pick<RuntimeContext, 'resume' | 'forkAt'> {
  readonly folder: HostFolder;
  readonly turn: Recipient;
  /** Aborts when a runtime that is still starting should be abandoned. */
  readonly signal: AbortSignal;
  /** Records that the new runtime replaces the old one. If this throws, the old runtime stays. */
  readonly install: (runtime: Runtime) => void;
}

export interface Candidate {
  readonly live: LiveRuntime;
  readonly start: StartRuntime;
}

export interface ReadyRuntime {
  readonly live: LiveRuntime;
  readonly runtime: Runtime;
}

/** Holds a session's runtime, and replaces it only once the new runtime has started successfully. */
export class RuntimeSlot {
  #current: LiveRuntime | undefined;
  #isReplacing = false;

  constructor(private readonly create: (wanted: Acquisition) => Candidate) {}

  get isWarm(): boolean {
    return this.#current?.isUsable ?? false;
  }

  /** The runtime's host, unless the connection to the host has been lost. */
  get reachableHost(): Host | undefined {
    const scope = this.#current?.scope;
    return scope?.lost.aborted === false ? scope.folder.host : undefined;
  }

  get isReplacing(): boolean {
    return this.#isReplacing;
  }

  /** Returns a runtime with the wanted folder and profile, reusing the current runtime if possible. */
  async acquire(wanted: Acquisition): Promise<ReadyRuntime> {
    const live = this.#current;
    if (live?.runtime && live.isUsable && isSameFolder(live.scope.folder, wanted.folder)) {
      live.prepareFor(wanted.turn);
      const isAdopted = await unlessAborted(live.runtime.adopt(wanted), wanted.signal);
      if (isAdopted) return { live, runtime: live.runtime };
    }
    wanted.signal.throwIfAborted();
    this.#isReplacing = true;
    return this.#replace(wanted).finally(() => (this.#isReplacing = false));
  }

  async evict(): Promise<void> {
    const live = this.#current;
    this.#current = undefined;
    await live?.close();
  }

  async #replace(wanted: Acquisition): Promise<ReadyRuntime> {
    const { live: candidate, start } = this.create(wanted);
    const { scope, port, signal } = candidate;
    candidate.prepareFor(wanted.turn);
    const starting = start({ ...wanted, scope, port, signal });

    try {
      candidate.runtime = await unlessAborted(starting, wanted.signal);
      wanted.signal.throwIfAborted();
      wanted.install(candidate.runtime);
    } catch (error) {
      await candidate.close();
      // The start may still spawn a process, so wait for it and reap again. Its own error no longer matters.
      await starting.then(
        (late) => late.close(),
        () => undefined,
      );
      await scope.reapAll();
      throw error;
    }

    const { runtime } = candidate;
    await this.evict();
    this.#current = candidate;
    return { live: candidate, runtime };
  }
}

function isSameFolder(a: HostFolder, b: HostFolder): boolean {
  return a.host === b.host && a.cwd === b.cwd;
}

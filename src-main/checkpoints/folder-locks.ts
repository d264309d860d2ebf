import { Refused } from '#contract/reply';
import { placeOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';

export interface TurnRef {
  readonly sessionId: string;
  readonly turnId: string;
}

/** A turn's lock on a folder, held from the opening checkpoint until the closing checkpoint is taken. */
export interface TurnLock extends TurnRef {
  /** Makes the lock exclusive when the turn ends, so that the next turn or undo waits for `leave`. */
  beginClosing(): void;
  leave(): void;
}

interface Occupant {
  readonly folder: HostFolder;
  readonly gone: Promise<void>;
  readonly turnLock?: TurnLock;
  isExclusive: boolean;
}

/**
 * Locks folders. Running turns share a folder, and an undo holds it exclusively. A turn's closing capture
 * blocks new turns and undos, but not the turns that are already running.
 */
export class FolderLocks {
  readonly #occupants = new Set<Occupant>();

  /** Resolves when no undo or closing capture holds the given folder, or by default any folder. */
  async settled(folder?: HostFolder): Promise<void> {
    for (let busy = this.#busy(folder); busy; busy = this.#busy(folder)) await busy.gone;
  }

  isSettled(folder?: HostFolder): boolean {
    return !this.#busy(folder);
  }

  /** Whether something other than a turn, such as an undo, holds the folder exclusively. */
  isBeingWritten(folder: HostFolder): boolean {
    return this.#near(folder).some(({ turnLock }) => !turnLock);
  }

  /** The turns that are running in the folder, in a folder above it, or in a folder inside it. */
  running(folder: HostFolder): TurnRef[] {
    return this.#near(folder).flatMap(({ turnLock, isExclusive }) =>
      turnLock && !isExclusive ? turnLock : [],
    );
  }

  holds({ turnId }: TurnRef): boolean {
    return this.#occupants.values().some(({ turnLock }) => turnLock?.turnId === turnId);
  }

  /** Takes a shared lock. A new turn must first wait until `isSettled` is true for the folder. */
  enter(folder: HostFolder, { sessionId, turnId }: TurnRef): TurnLock {
    const { promise: gone, resolve } = Promise.withResolvers<void>();
    const turnLock: TurnLock = {
      sessionId,
      turnId,
      beginClosing: () => void (occupant.isExclusive = true),
      leave: () => {
        this.#occupants.delete(occupant);
        resolve();
      },
    };
    const occupant: Occupant = { folder, gone, turnLock, isExclusive: false };
    this.#occupants.add(occupant);
    return turnLock;
  }

  /** Runs `work` with an exclusive lock on the folder. Refuses if a turn is running there. */
  async alone<Value>(folder: HostFolder, work: () => Promise<Value>): Promise<Value> {
    while (!this.isSettled(folder)) await this.settled(folder);
    if (this.running(folder).length > 0) {
      throw new Refused('conflict', 'A turn is running in this folder. Wait for it, or stop it.');
    }
    const { promise: gone, resolve } = Promise.withResolvers<void>();
    const occupant = { folder, gone, isExclusive: true };
    this.#occupants.add(occupant);
    try {
      return await work();
    } finally {
      this.#occupants.delete(occupant);
      resolve();
    }
  }

  #busy(folder?: HostFolder): Occupant | undefined {
    return (folder ? this.#near(folder) : [...this.#occupants]).find(
      ({ isExclusive }) => isExclusive,
    );
  }

  #near(folder: HostFolder): Occupant[] {
    return [...this.#occupants].filter((other) => areNested(folder, other.folder));
  }
}

/** Whether two folders are the same, or one contains the other. */
export function areNested(a: HostFolder, b: HostFolder): boolean {
  return a.host === b.host && (placeOf(a.cwd, b.cwd) ?? placeOf(b.cwd, a.cwd)) !== null;
}

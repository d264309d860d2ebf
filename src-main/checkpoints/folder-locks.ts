import { Refused } from '#contract/reply';
import { placeOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';

export interface TurnRef {
  readonly sessionId: string;
  readonly turnId: string;
}

/** A turn's stay in a folder, from its opening checkpoint to its closing one. */
export interface Stay extends TurnRef {
  /** The turn has ended. Whatever comes next in the folder waits for `leave`. */
  beginClosing(): void;
  leave(): void;
}

interface Occupant {
  readonly folder: HostFolder;
  readonly gone: Promise<void>;
  readonly stay?: Stay;
  isExclusive: boolean;
}

/** Turns share a folder. An undo has it to itself, and so has a closing capture against what comes later. */
export class FolderLocks {
  readonly #occupants = new Set<Occupant>();

  /** Settles when no undo or closing capture is under way in the folder, or with none named, anywhere. */
  async settled(folder?: HostFolder): Promise<void> {
    for (let busy = this.#busy(folder); busy; busy = this.#busy(folder)) await busy.gone;
  }

  isSettled(folder?: HostFolder): boolean {
    return !this.#busy(folder);
  }

  /** Whether an undo, or anything else that is not a turn, has the folder to itself. */
  isBeingWritten(folder: HostFolder): boolean {
    return this.#near(folder).some(({ stay }) => !stay);
  }

  /** The turns that are at work there. */
  running(folder: HostFolder): TurnRef[] {
    return this.#near(folder).flatMap(({ stay, isExclusive }) =>
      stay && !isExclusive ? stay : [],
    );
  }

  holds({ turnId }: TurnRef): boolean {
    return this.#occupants.values().some(({ stay }) => stay?.turnId === turnId);
  }

  /** Call it for a new turn only while the folder is settled. */
  enter(folder: HostFolder, { sessionId, turnId }: TurnRef): Stay {
    const { promise: gone, resolve } = Promise.withResolvers<void>();
    const stay: Stay = {
      sessionId,
      turnId,
      beginClosing: () => void (occupant.isExclusive = true),
      leave: () => {
        this.#occupants.delete(occupant);
        resolve();
      },
    };
    const occupant: Occupant = { folder, gone, stay, isExclusive: false };
    this.#occupants.add(occupant);
    return stay;
  }

  /** Runs work with the folder to itself. It refuses while a turn is at work there. */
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

/** Whether two folders are the same, or one lies in the other. */
export function areNested(a: HostFolder, b: HostFolder): boolean {
  return a.host === b.host && (placeOf(a.cwd, b.cwd) ?? placeOf(b.cwd, a.cwd)) !== null;
}

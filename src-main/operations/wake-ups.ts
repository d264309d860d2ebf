// Decides what happens when an agent begins to work by itself. Only `Dispatcher` calls it.
//
// Invariant: each wake-up either becomes a turn or is cancelled. Unless the user's own Stop is the
// reason, a cancelled wake-up leaves a notice that needs the user, since the cancel can come too late.
import type { Log } from '../base/log';
import type { FolderLocks } from '../checkpoints/folder-locks';
import type { Controllers } from '../controller/controllers';
import type { PendingWakeUp } from '../controller/live-runtime';
import type { Timing } from '../controller/timing';
import { storageFailure } from '../database/storage-failure';
import type { SessionLocks } from '../sessions/session-locks';
import type { QueueParts } from './turn-requests';

export interface DispatcherParts extends QueueParts {
  readonly controllers: Controllers;
  readonly locks: SessionLocks;
  readonly folderLocks: FolderLocks;
  readonly timing: Timing;
  readonly log: Log;
}

const retryMs = 5000;
const duringCommand =
  'The agent began to work by itself while this command ran. Files that it changes without asking before the command ends are listed with the command.';

export class WakeUps {
  /** By session: the wake-up that waits for the session's running turn to end. */
  readonly #waiting = new Map<string, { wakeUp: PendingWakeUp; timeout: NodeJS.Timeout }>();

  constructor(private readonly parts: DispatcherParts) {}

  add(sessionId: string, wakeUp: PendingWakeUp): void {
    const { controllers, catalog, database, timing } = this.parts;
    const status = database.connection.open ? catalog.find(sessionId)?.status : 'stopped';
    if (status === 'stopping' || status === 'stopped') return wakeUp.cancel();

    // Cancel the wake-up after a while, because a `!` command can run for hours and the agent's
    // requests would wait unseen all that time.
    const giveUp = (): void =>
      this.#refuse(sessionId, this.#remove(sessionId), 'while a command was running');
    this.cancel(sessionId);
    this.#waiting.set(sessionId, { wakeUp, timeout: setTimeout(giveUp, timing.quietMs).unref() });

    // A message that has not been sent yet goes back to the queue, and runs after the agent's own turn.
    const turn = controllers.find(sessionId)?.turn;
    if (turn?.request.operationId && !turn.worker) turn.stop('overtaken');
    if (turn?.worker?.agentId === null) this.#tell(sessionId, duringCommand);
  }

  /** The wake-up that may now become a turn, if there is one. Call it only while no turn runs. */
  take(sessionId: string): PendingWakeUp | undefined {
    const wakeUp = this.#remove(sessionId);
    if (!wakeUp) return undefined;
    const obstacle = this.#obstacleTo(sessionId, wakeUp);
    if (!obstacle) {
      return {
        ...wakeUp,
        cancel: () => this.#refuse(sessionId, wakeUp, 'when no turn could be started'),
      };
    }
    this.#refuse(sessionId, wakeUp, obstacle);
    return undefined;
  }

  cancel(sessionId: string): void {
    this.#remove(sessionId)?.cancel();
  }

  #obstacleTo(sessionId: string, { live }: PendingWakeUp): string | null {
    const { controllers, locks, folderLocks } = this.parts;
    if (folderLocks.isBeingWritten(live.scope.folder)) {
      return 'while the files in its folder were being restored or removed';
    }
    if (locks.released(sessionId) || !controllers.find(sessionId)) {
      return 'while this session was being rewound or closed';
    }
    return live.isUsable ? null : 'just before its process ended';
  }

  #refuse(sessionId: string, wakeUp: PendingWakeUp | undefined, when: string): void {
    wakeUp?.cancel();
    const text = `The agent began to work by itself ${when}, so it was stopped. Anything that it changed in that moment is not covered by Undo. Send a message to let it go on.`;
    this.#tell(sessionId, text);
  }

  #tell(sessionId: string, text: string): void {
    const { database, journal, catalog, log } = this.parts;
    try {
      database.transaction('written', () => {
        journal.notice(sessionId, 'warning', text);
        catalog.change(sessionId, { isUnread: true });
      });
    } catch (error) {
      log(text, error);
      const mayRecover = database.connection.open && storageFailure(error);
      if (mayRecover) setTimeout(() => this.#tell(sessionId, text), retryMs).unref();
    }
  }

  #remove(sessionId: string): PendingWakeUp | undefined {
    const { wakeUp, timeout } = this.#waiting.get(sessionId) ?? {};
    clearTimeout(timeout);
    this.#waiting.delete(sessionId);
    return wakeUp;
  }
}

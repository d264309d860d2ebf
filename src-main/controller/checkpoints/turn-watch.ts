import { unlessAborted } from '../../base/unless-aborted';
import type { TurnRef } from '../../checkpoints/change-log';
import type { StoredCheckpoint } from '../../checkpoints/checkpoint';
import type { Stay } from '../../checkpoints/folder-locks';
import type { HostFolder } from '../../hosts/host';
import type { Checkpointer } from './checkpointer';

/** A shorter wait is not worth a word on the page. */
const slowMs = 400;

/** One turn's two checkpoints. Whatever goes wrong with them, the turn runs. */
export class TurnWatch {
  /** Its message has waited a while for the opening checkpoint. */
  isSlow = false;
  readonly #skipped = new AbortController();
  #stay: { readonly stay: Stay; readonly folder: HostFolder } | undefined;
  #gap: { readonly error: unknown } | undefined;
  #hasOpening = false;

  constructor(
    private readonly checkpointer: Checkpointer,
    private readonly turn: TurnRef & { readonly isSetUp?: boolean },
    private readonly stopped: AbortSignal,
    private readonly onChange: () => void,
  ) {}

  /** It throws at a Stop, and if the turn may not work in the folder. */
  async open(folder: HostFolder, taken?: StoredCheckpoint): Promise<void> {
    const { checkpointer, turn, stopped } = this;
    const { locks } = checkpointer;
    checkpointer.recover(folder.host);
    while (!locks.isSettled(folder)) await unlessAborted(locks.settled(folder), stopped);
    stopped.throwIfAborted();
    checkpointer.checkNoUnfinishedUndo(folder);
    this.#stay = { stay: locks.enter(folder, turn), folder };

    const unwanted = AbortSignal.any([stopped, this.#skipped.signal]);
    const timer = setTimeout(() => this.#setSlow(true), slowMs);
    try {
      this.#hasOpening = await unlessAborted(
        checkpointer.open(turn, folder, unwanted, taken),
        unwanted,
      );
    } catch (error) {
      stopped.throwIfAborted();
      this.#gap = { error };
    } finally {
      clearTimeout(timer);
      this.#setSlow(false);
    }
  }

  skip(): void {
    this.#skipped.abort(new Error('You chose not to wait for it.'));
  }

  noteDispatched(): void {
    if (this.#gap) this.checkpointer.tellGap(this.turn, this.#gap.error);
  }

  noteEnded(): void {
    this.#stay?.stay.beginClosing();
  }

  /** Call it once the turn's processes are dealt with. Those on a lost host are not, until it is back. */
  close(isHostLost: boolean): void {
    if (!this.#stay) return;
    const { stay, folder } = this.#stay;
    if (isHostLost || !this.#hasOpening) stay.leave();
    else void this.checkpointer.close(stay, folder, this.turn.isSetUp ? 'set-up' : 'in-time');
  }

  #setSlow(isSlow: boolean): void {
    if (this.isSlow === isSlow) return;
    this.isSlow = isSlow;
    this.onChange();
  }
}

import type { Capture } from '../../checkpoints/capture/capturer';
import type { ChangeSets, TurnChangeSet } from '../../checkpoints/change-sets';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import type { TurnRef } from '../../checkpoints/folder-locks';
import type { Pair } from '../../checkpoints/paired-changes';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { findRepository } from '../../git/repository';
import type { HostFolder } from '../../hosts/host';
import type { Turns } from '../../sessions/turns';
import { justBeforeMs } from './attribution';
import { commandOf, isEdit, type Call } from './call-log';
import type { Findings } from './closing';
import { Looks, type LookingTurn } from './looks';
import { byTheUser, changesSince, describeChanges } from './others-changes';

/** While the agent thinks, looks take at most this share of the time, and come no closer than this. */
const quietLooks = { share: 0.05, leastApartMs: 500 };

interface TrackingParts {
  readonly stores: CheckpointStores;
  readonly changeSets: ChangeSets;
  readonly turns: Turns;
}

interface TrackingRequest extends TurnRef, Omit<LookingTurn, 'changeSet' | 'opening'> {
  readonly storeId: string;
  /** A checkpoint that was taken of this folder a moment ago. */
  readonly taken: Checkpoint | undefined;
  readonly stopped: AbortSignal;
  readonly unwanted: AbortSignal;
}

/** A turn that has its opening checkpoint. It decides when to look at the folder again. */
export class TrackedTurn {
  readonly #looks: Looks;
  #timer: NodeJS.Timeout | undefined;
  #isLooking = true;
  #userEdits: Pair[] | undefined;

  private constructor(
    private readonly parts: TrackingParts,
    private readonly turn: LookingTurn,
  ) {
    this.#looks = new Looks(parts.stores, parts.changeSets, turn);
  }

  static open(parts: TrackingParts, request: TrackingRequest): Promise<TrackedTurn> {
    const { stores, changeSets } = parts;
    const { sessionId, turnId: id, storeId, folder, taken, stopped, unwanted } = request;
    return stores.use(storeId, folder.host, async (store) => {
      const captured = store.folder(folder.cwd);
      // If the user goes without, the capture goes on, so that the next turn has less to wait for.
      const opening = taken
        ? await asCapture(folder, taken)
        : await captured.capture('opening', stopped);
      const [saved, progress] = await Promise.all([
        store.save(opening.checkpoint),
        captured.snapshots(opening, unwanted),
      ]);
      unwanted.throwIfAborted();

      const checkpoints = { opening: saved, last: saved, progress };
      const key = { sessionId, id, kind: 'turn', storeId } as const;
      const changeSet: TurnChangeSet = { ...key, ...checkpoints, entries: [], folders: [] };
      stores.noteUsed(storeId);
      changeSets.save(changeSet);
      return new TrackedTurn(parts, { ...request, changeSet, opening });
    });
  }

  describeOthersChanges(agentId: string): Promise<string | null> {
    const { stores, changeSets, turns } = this.parts;
    const { changeSet, folder } = this.turn;
    const { sessionId, storeId, opening } = changeSet;
    const id = turns.lastOf(sessionId, agentId);
    const earlier = id && changeSets.findTurn({ sessionId, id });
    this.#userEdits = [];
    if (!earlier || earlier.storeId !== storeId) return Promise.resolve(null);
    return stores.use(storeId, folder.host, async (store) => {
      const changes = await changesSince(store.objects, earlier, opening.tree);
      if (changes.length > 0) this.#userEdits = byTheUser(changeSets, earlier, changes);
      return describeChanges(store, folder.cwd, changes);
    });
  }

  /** The agent does not wait for this look. If it fails, the next look covers its time, with less certainty. */
  lookSoon(): void {
    if (this.#isLooking) void this.lookNow();
  }

  lookNow(): Promise<void> {
    return this.#isLooking
      ? this.#looks.since(Date.now()).catch(() => undefined)
      : Promise.resolve();
  }

  /**
   * A file's ctime tells only of its last write. So the folder is also looked at while no call runs,
   * which sets a save of the user's apart from a command that later writes the same file.
   */
  lookWhileQuiet(lastTookMs = this.turn.opening.endedAt - this.turn.opening.startedAt): void {
    const look = async (): Promise<void> => {
      const startedAt = Date.now();
      if (!this.turn.calls.isQuiet) return this.lookWhileQuiet(lastTookMs);
      await this.lookNow();
      this.lookWhileQuiet(Date.now() - startedAt);
    };
    const pauseMs = Math.min(
      Math.max(quietLooks.leastApartMs, lastTookMs / quietLooks.share),
      30_000,
    );
    if (this.#isLooking) this.#timer = setTimeout(() => void look(), pauseMs).unref();
  }

  /** With no user to wait for, the look that the call's announcement started is recent enough. */
  async lookBefore(call: Call, hasWaitedForUser: boolean): Promise<void> {
    const now = Date.now();
    await this.#looks.since(
      hasWaitedForUser ? now : Math.max(call.announcedAt, now - justBeforeMs),
    );
    await this.#looks.storeBeforeEdit(call);
  }

  noteEnded(): void {
    this.#isLooking = false;
    clearTimeout(this.#timer);
  }

  stopLooking(reason: unknown): void {
    this.noteEnded();
    this.#looks.abort(reason);
  }

  async find(store: OpenStore, signal = new AbortController().signal): Promise<Findings> {
    const abort = (): void => this.#looks.abort(signal.reason);
    signal.addEventListener('abort', abort);
    await this.#looks.idle();
    const { steps, closing } = await this.#looks.close(store, signal);
    return {
      opening: this.turn.opening.checkpoint,
      closing,
      steps,
      commands: this.turn.calls.started.filter((call) => !isEdit(call)).map(commandOf),
      mayHaveWritten: this.turn.calls.started.length > 0 || !this.turn.announcesCalls(),
      unstoredEdits: this.#looks.unstoredEdits(closing.checkpoint),
      userEdits: this.#userEdits,
    };
  }

  release(): void {
    this.#looks.release();
  }
}

async function asCapture(folder: HostFolder, checkpoint: Checkpoint): Promise<Capture> {
  const [repository, clock] = await Promise.all([
    findRepository(folder),
    folder.host.disk.clockOffset(),
  ]);
  const now = Date.now();
  return { checkpoint, startedAt: now, endedAt: now, clock, recent: new Map(), repository };
}

import type { Capture } from '../../checkpoints/capture/capturer';
import type { TurnChangeSet } from '../../checkpoints/change-sets';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import type { TurnRef } from '../../checkpoints/folder-locks';
import type { VersionPair } from '../../checkpoints/version-pairs';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { findRepository } from '../../git/repository';
import type { HostFolder } from '../../hosts/host';
import { justBeforeMs } from './attribution';
import { commandOf, isEdit, type Call } from './call-log';
import type { Findings } from './finish-change-set';
import { FolderScans, type ScannedTurn } from './folder-scans';
import { byTheUser, changesSince, describeChanges } from './others-changes';
import type { TrackingParts } from './tracking-parts';

/** While no call runs, scans use at most this share of the time, and are at least this far apart. */
const quietScans = { share: 0.05, leastApartMs: 500 };

type TrackingRequest = OpeningRequest & TurnRef & Omit<ScannedTurn, 'changeSet' | 'opening'>;

export interface OpeningRequest {
  readonly folder: HostFolder;
  readonly storeId: string;
  /** A checkpoint that was taken of this folder a moment ago. */
  readonly taken: Checkpoint | undefined;
  /** Set if the agent is already working: the folder's last capture from before it began. */
  readonly earlier?: Capture;
  readonly stopped: AbortSignal;
  readonly cancelled: AbortSignal;
}

/** A turn that has its opening checkpoint. This class decides when to scan the folder again. */
export class TrackedTurn {
  readonly #scans: FolderScans;
  #timer: NodeJS.Timeout | undefined;
  #isScanning = true;
  #userEdits: VersionPair[] | undefined;

  private constructor(
    private readonly parts: TrackingParts,
    private readonly turn: ScannedTurn,
  ) {
    this.#scans = new FolderScans(parts.stores, parts.changeSets, turn);
  }

  static open(parts: TrackingParts, request: TrackingRequest): Promise<TrackedTurn> {
    const { stores, changeSets } = parts;
    const { sessionId, turnId: id, storeId, folder, taken, stopped, cancelled } = request;
    return stores.use(storeId, folder.host, async (store) => {
      const captured = store.folder(folder.cwd);
      // If the user skips the wait, the capture keeps running, so that the next turn's capture is quicker.
      const fresh = taken
        ? await asCapture(folder, taken)
        : await captured.capture('opening', stopped);
      // A call that began before the capture was done may have written files that the capture already holds.
      const opening = (request.calls.started.length > 0 && request.earlier) || fresh;
      const [saved, progress] = await Promise.all([
        store.save(opening.checkpoint),
        captured.snapshots(opening, cancelled),
      ]);
      cancelled.throwIfAborted();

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

  /** Starts a scan without making the agent wait. If it fails, the next scan covers the same time. */
  scanSoon(): void {
    void this.scanNow();
  }

  scanNow(): Promise<void> {
    return this.#isScanning
      ? this.#scans.since(Date.now()).catch(() => undefined)
      : Promise.resolve();
  }

  /**
   * Scans periodically while no call runs. A ctime only records a file's last write, so without these scans a
   * user's save could not be told apart from a later command that writes the same file.
   */
  scanWhileQuiet(lastTookMs = this.turn.opening.endedAt - this.turn.opening.startedAt): void {
    const scan = async (): Promise<void> => {
      const startedAt = Date.now();
      if (!this.turn.calls.isQuiet) return this.scanWhileQuiet(lastTookMs);
      await this.scanNow();
      this.scanWhileQuiet(Date.now() - startedAt);
    };
    const pauseMs = Math.min(
      Math.max(quietScans.leastApartMs, lastTookMs / quietScans.share),
      30_000,
    );
    if (this.#isScanning) this.#timer = setTimeout(() => void scan(), pauseMs).unref();
  }

  /** Scans before a permitted call runs. If the user was not asked, a very recent scan is reused. */
  async scanBefore(call: Call, hasWaitedForUser: boolean): Promise<void> {
    const now = Date.now();
    await this.#scans.since(
      hasWaitedForUser ? now : Math.max(call.announcedAt, now - justBeforeMs),
    );
    await this.#scans.storeBeforeEdit(call);
  }

  noteEnded(): void {
    this.#isScanning = false;
    clearTimeout(this.#timer);
  }

  stopScanning(reason: unknown): void {
    this.noteEnded();
    this.#scans.abort(reason);
  }

  async find(store: OpenStore, signal = new AbortController().signal): Promise<Findings> {
    const abort = (): void => this.#scans.abort(signal.reason);
    signal.addEventListener('abort', abort);
    await this.#scans.idle();
    const { steps, closing } = await this.#scans.close(store, signal);
    return {
      opening: this.turn.opening.checkpoint,
      closing,
      steps,
      commands: this.turn.calls.started.filter((call) => !isEdit(call)).map(commandOf),
      mayHaveWritten: this.turn.calls.started.length > 0 || !this.turn.announcesCalls(),
      unstoredEdits: this.#scans.unstoredEdits(closing.checkpoint),
      userEdits: this.#userEdits,
    };
  }

  release(): void {
    this.#scans.release();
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

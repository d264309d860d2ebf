import pLimit from 'p-limit';
import { isFileSystemRoot, placeOf } from '../../base/path-rules';
import { ancestorsOf } from '../../base/relative-paths';
import { unlessAborted } from '../../base/unless-aborted';
import { GitTimeoutError } from '../../git/git';
import { SnapshotReader, type RepositorySnapshot } from '../../git/snapshot';
import { HostUnreachableError } from '../../hosts/host';
import { emptyCheckpoint, CheckpointsUnavailableError, NoRoomError } from '../checkpoint';
import type { CheckpointLimits } from '../limits';
import type { ObjectStore } from '../store/object-store';
import { Capturer, type Capture, type CaptureKind } from './capturer';

/** These failures are not retried: a retry would fail the same way, or reopen a lost connection unasked. */
const finalErrors = [NoRoomError, GitTimeoutError, HostUnreachableError];

/** Queues the captures of one folder into one store, so that they run one at a time. */
export class CapturedFolder {
  readonly #queue = pLimit(1);
  readonly #snapshots = new SnapshotReader();
  #capturer: Capturer | undefined;
  /** Kills the git commands of the current `Capturer`. */
  #aborter = new AbortController();
  #hasHeldFiles = false;
  /** The most recent capture that succeeded, whoever asked for it. */
  latest: Capture | undefined;

  constructor(
    private readonly objects: ObjectStore,
    private readonly cwd: string,
    private readonly limits: CheckpointLimits,
  ) {}

  get isBusy(): boolean {
    return this.#queue.activeCount + this.#queue.pendingCount > 0;
  }

  /** Aborting the signal kills this capture's git commands, or ends its wait in the queue. */
  capture(kind: CaptureKind, signal = new AbortController().signal): Promise<Capture> {
    const capturing = this.#queue(async () => {
      signal.throwIfAborted();
      const abort = (): void => this.abort(signal.reason);
      signal.addEventListener('abort', abort);
      try {
        return (this.latest = await this.#capture(kind));
      } finally {
        signal.removeEventListener('abort', abort);
      }
    });
    return unlessAborted(capturing, signal);
  }

  /**
   * Falls back to a partial capture, because closing a turn and undoing must work even when the folder is
   * past its limits or the disk is nearly full.
   */
  captureWhatFits(signal?: AbortSignal): Promise<Capture> {
    return this.capture('whole', signal).catch((error: unknown) => {
      if (!(error instanceof CheckpointsUnavailableError || error instanceof NoRoomError)) {
        throw error;
      }
      return this.capture('partial', signal);
    });
  }

  /** Ends the capture that is running, whoever asked for it. */
  abort(reason: unknown): void {
    if (this.#queue.activeCount > 0) this.#aborter.abort(reason);
  }

  /** Reads HEAD, the index and the stash of the folder's repository and of each nested repository. */
  snapshots(
    { checkpoint, repository }: Capture,
    signal?: AbortSignal,
  ): Promise<RepositorySnapshot[]> {
    const nested = checkpoint.leftOut.flatMap(
      ([path, { reason }]) => (reason === 'repository' && ancestorsOf(path).at(-1)) || [],
    );
    const folder = { host: this.objects.host, cwd: this.cwd, signal };
    return this.#snapshots.read(folder, repository, nested);
  }

  /** Returns the paths that git ignores and does not track. The answer relies on an earlier capture. */
  async ignored(paths: readonly string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const { rules } = await this.#queue(() => this.#currentCapturer());
    // Git refuses a path that leads through a symlink.
    const ways = await this.objects.host.disk.inspect(this.cwd, [
      ...new Set(paths.flatMap(ancestorsOf)),
    ]);
    const asked = paths.filter(
      (path) =>
        !rules.isTracked(path) && ancestorsOf(path).every((one) => ways.get(one)?.kind !== 'link'),
    );
    return rules.matching(asked);
  }

  async #capture(kind: CaptureKind): Promise<Capture> {
    const { disk } = this.objects.host;
    const startedAt = Date.now();
    if (!this.#hasHeldFiles && (await disk.list(this.cwd, [''])).length === 0) {
      const times = { startedAt, endedAt: Date.now(), clock: await disk.clockOffset() };
      return { checkpoint: emptyCheckpoint, ...times, recent: new Map(), repository: null };
    }
    this.#hasHeldFiles = true;

    const isFirst = !this.#capturer;
    return this.#attempt(kind).catch((error: unknown) => {
      // Only a capturer's first capture counts bytes exactly. Later captures overestimate, so a size limit
      // that they hit is checked again with a new capturer.
      const isFinal =
        (error instanceof CheckpointsUnavailableError && isFirst) ||
        finalErrors.some((kind) => error instanceof kind);
      if (isFinal || this.#aborter.signal.aborted) throw error;
      return this.#attempt(kind);
    });
  }

  async #attempt(kind: CaptureKind): Promise<Capture> {
    try {
      return await (await this.#currentCapturer()).capture(kind);
    } catch (error) {
      this.#capturer = undefined;
      throw error;
    }
  }

  async #currentCapturer(): Promise<Capturer> {
    if (this.#capturer && !this.#aborter.signal.aborted) return this.#capturer;
    const { cwd, limits } = this;
    const { host } = this.objects;
    const { signal } = (this.#aborter = new AbortController());
    this.#capturer = undefined;
    const { home, own } = await host.disk.places();
    if (placeOf(home, cwd) !== null || isFileSystemRoot(cwd)) {
      throw new CheckpointsUnavailableError(
        'Holdfast takes no checkpoints of a home folder or of the root of a disk.',
      );
    }

    const objects = this.objects.abortedBy(signal);
    await objects.prepare();
    const dataFolderPath = placeOf(own, cwd) === '' ? 'checkpoints' : placeOf(own, cwd);
    const capturer = new Capturer({
      folder: { host, cwd, signal },
      objects,
      limits,
      dataFolderPath,
    });
    await capturer.index.unlock();
    return (this.#capturer = capturer);
  }
}

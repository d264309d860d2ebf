import type { NamedFile } from '#contract/changes';
import { sha256 } from '../../base/sha256';
import type { Capture } from '../../checkpoints/capture/capturer';
import type { ChangeSets, TurnChangeSet } from '../../checkpoints/change-sets';
import type { Checkpoint, Version } from '../../checkpoints/checkpoint';
import { differenceOf } from '../../checkpoints/difference';
import { idsOf } from '../../checkpoints/version-pairs';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { HostUnreachableError, type HostFolder } from '../../hosts/host';
import { attribute, type AttributedObservation } from './attribution';
import { isEdit, type Call, type CallLog } from './call-log';
import { changesFrom } from './change-set-entries';
import type { EditorSaves } from './editor-saves';
import { NamedFiles } from './named-files';
import { withReportedEdits } from './reported-edits';
import { withWriteTimes, type Observation } from './write-times';
import { UncapturedFiles } from './uncaptured-files';

/** A turn's calls, and the folder that their relative paths start from. */
export interface Caller {
  readonly calls: CallLog;
  readonly folder: HostFolder;
}

export interface ScannedTurn extends Caller {
  readonly changeSet: TurnChangeSet;
  readonly opening: Capture;
  /** Other turns in the same folder. Turns that start later are appended while this turn runs. */
  readonly neighbours: readonly Caller[];
  readonly saves: EditorSaves;
  readonly announcesCalls: () => boolean;
  readonly backgroundCommands: () => Promise<string[]>;
}

interface RunningScan {
  readonly startedAt: number;
  readonly done: Promise<void>;
}

/**
 * Scans a folder repeatedly during one turn. A scan is a capture that is compared with the previous capture,
 * so each file gets a chain of dated versions. Scans run one at a time, and each saves the change set so far,
 * so that a crash does not lose it.
 */
export class FolderScans {
  readonly #observations: Observation[] = [];
  readonly #uncaptured: UncapturedFiles;
  readonly #namedFiles = new Map<CallLog, NamedFiles>();
  readonly #edited = new Map<string, Version | null>();
  readonly #aborter = new AbortController();
  #last: Capture;
  #background: string | undefined;
  #hasFailed = false;
  #latest: RunningScan;
  #next: Promise<void> | undefined;

  constructor(
    private readonly stores: CheckpointStores,
    private readonly changeSets: ChangeSets,
    private readonly turn: ScannedTurn,
  ) {
    this.#last = turn.opening;
    this.#latest = { startedAt: turn.opening.startedAt, done: Promise.resolve() };
    this.#uncaptured = new UncapturedFiles(turn.folder.cwd, stores.limits.fileBytes);
  }

  /** Resolves when a scan that started at or after `time` has finished. Starts a new scan if needed. */
  since(time: number): Promise<void> {
    if (this.#latest.startedAt >= time && !this.#hasFailed) return this.#latest.done;
    const start = (): Promise<void> => {
      this.#next = undefined;
      this.#latest = { startedAt: Date.now(), done: this.#scanMidTurn() };
      return this.#latest.done;
    };
    return (this.#next ??= this.#latest.done.then(start, start));
  }

  /** Stores the files that an edit names, so that it can be undone even if checkpoints leave them out. */
  async storeBeforeEdit(call: Call): Promise<void> {
    if (!isEdit(call)) return;
    const files = this.#filesOf(this.turn);
    await files.resolve([call]);
    await this.#withStore(async (store) => {
      const { objects } = store;
      await this.#uncaptured.storeBeforeEdit(objects, files.targetsOf(call), this.#last.checkpoint);
      this.#pin(store);
    });
  }

  /** Cancels the running scan, and prevents further scans except the closing scan. */
  abort(reason: unknown): void {
    this.#aborter.abort(reason);
  }

  /** Resolves when no scan is running or queued. */
  async idle(): Promise<void> {
    await Promise.allSettled([this.#latest.done, this.#next]);
  }

  /** Takes the closing scan, and attributes every observed version using the complete log of calls. */
  async close(
    store: OpenStore,
    signal: AbortSignal,
  ): Promise<{ steps: AttributedObservation[]; closing: Capture }> {
    const closing = await store.folder(this.turn.folder.cwd).captureWhatFits(signal);
    await this.#record(store, closing);
    return { steps: await this.#attribute(store.objects), closing };
  }

  /** Lists the files that edit calls changed and that have no stored earlier version. */
  unstoredEdits(closing: Checkpoint): NamedFile[] {
    const files = this.#filesOf(this.turn);
    const edits = this.turn.calls.started.filter(
      (call) => isEdit(call) && call.status !== 'failed',
    );
    return this.#uncaptured.unstoredAmong(
      edits.flatMap((call) => files.targetsOf(call)),
      closing,
    );
  }

  release(): void {
    this.stores.ifOpen(this.turn.changeSet.storeId)?.pinned.delete(this.turn.changeSet.id);
  }

  async #scanMidTurn(): Promise<void> {
    const { changeSet, folder } = this.turn;
    try {
      this.#aborter.signal.throwIfAborted();
      await this.#withStore(async (store) => {
        const capture = await store.folder(folder.cwd).capture('whole', this.#aborter.signal);
        if (!(await this.#record(store, capture))) return;
        const changes = changesFrom(await this.#attribute(store.objects));
        this.changeSets.save({
          ...changeSet,
          ...changes,
          last: await store.save(capture.checkpoint),
        });
      });
    } catch (error) {
      this.#hasFailed = true;
      // Another scan would reopen the connection, which only the user may do.
      if (error instanceof HostUnreachableError) this.abort(error);
      throw error;
    }
  }

  /** Records the changes since the previous scan, and returns whether there were any. */
  async #record(store: OpenStore, capture: Capture): Promise<boolean> {
    const { objects } = store;
    const { checkpoint, startedAt, endedAt } = capture;
    const { files, folders } = await differenceOf(objects, this.#last.checkpoint, checkpoint);
    const uncaptured = await this.#uncaptured.changes(objects, checkpoint, files);
    const found = await this.turn.saves.separate(objects, capture, [
      ...files,
      ...uncaptured.map((pair) => ({ ...pair, isUncaptured: true })),
      ...folders.map((folder) => ({ path: folder.path, before: null, after: null, folder })),
    ]);

    if (found.length > 0) {
      // Skip listing processes while a call runs: it is slow, and the call's own process would be listed.
      const [background] = this.turn.calls.isQuiet ? await this.turn.backgroundCommands() : [];
      const scan = {
        startedAt,
        endedAt,
        previous: { startedAt: this.#last.startedAt, endedAt: this.#last.endedAt },
        followsFailure: this.#hasFailed,
        background: background ?? this.#background,
      };
      if (this.turn.calls.isQuiet) this.#background = background;
      for (const one of await withWriteTimes(this.turn.folder, found, scan, capture)) {
        this.#observations.push(one);
      }
      this.#pin(store);
    }
    this.#last = capture;
    this.#hasFailed = false;
    return found.length > 0;
  }

  async #attribute(objects: ObjectStore): Promise<AttributedObservation[]> {
    const actorOf = async (caller: Caller) => {
      const [calls, files] = [caller.calls.started, this.#filesOf(caller)];
      await files.resolve(calls);
      return { calls, files };
    };
    return attribute(this.#observations, {
      ...(await actorOf(this.turn)),
      neighbours: await Promise.all(this.turn.neighbours.map(actorOf)),
      announcesCalls: this.turn.announcesCalls(),
      shortCommandMs: this.stores.limits.shortCommandMs,
      withEdits: async (observation, diffs) => {
        const key = sha256(JSON.stringify([observation.before, observation.after, diffs]));
        const known = this.#edited.get(key);
        const edited =
          known === undefined ? await withReportedEdits(objects, observation, diffs) : known;
        this.#edited.set(key, edited);
        return edited;
      },
    });
  }

  /** Protects the turn's versions from clean-up, because its stored change set lacks some of them. */
  #pin({ pinned }: OpenStore): void {
    pinned.set(this.turn.changeSet.id, () => ({
      trees: [this.#last.checkpoint.tree],
      contents: [
        ...this.#observations.flatMap(idsOf),
        ...this.#uncaptured.versionIds,
        ...[...this.#edited.values()].flatMap((version) => version?.id ?? []),
      ],
    }));
  }

  #filesOf({ calls, folder }: Caller): NamedFiles {
    const files = this.#namedFiles.get(calls) ?? new NamedFiles(folder);
    this.#namedFiles.set(calls, files);
    return files;
  }

  #withStore(work: (store: OpenStore) => Promise<void>): Promise<void> {
    return this.stores.use(this.turn.changeSet.storeId, this.turn.folder.host, work);
  }
}

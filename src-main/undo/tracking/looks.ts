import type { NamedFile } from '#contract/changes';
import { sha256 } from '../../base/sha256';
import type { Capture } from '../../checkpoints/capture/capturer';
import type { ChangeSets, TurnChangeSet } from '../../checkpoints/change-sets';
import type { Checkpoint, Version } from '../../checkpoints/checkpoint';
import { differenceOf } from '../../checkpoints/difference';
import { idsOf } from '../../checkpoints/paired-changes';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { HostUnreachableError, type HostFolder } from '../../hosts/host';
import { attribute, type Step } from './attribution';
import { isEdit, type Call, type CallLog } from './call-log';
import { changesFrom } from './entries';
import { NamedFiles } from './named-files';
import { withReportedEdits } from './reported-edits';
import { dated, type Sighting } from './sightings';
import { UncapturedFiles } from './uncaptured-files';

/** A turn's calls, and the folder that their paths start from. */
export interface Caller {
  readonly calls: CallLog;
  readonly folder: HostFolder;
}

export interface LookingTurn extends Caller {
  readonly changeSet: TurnChangeSet;
  readonly opening: Capture;
  /** Grows while the turn runs. */
  readonly neighbours: readonly Caller[];
  readonly announcesCalls: () => boolean;
  readonly backgroundCommands: () => Promise<string[]>;
}

interface RunningLook {
  readonly startedAt: number;
  readonly done: Promise<void>;
}

/**
 * The looks at a folder during one turn, which give each file a chain of versions. One runs at a time,
 * and each stores what is known so far, so that a crash keeps it.
 */
export class Looks {
  readonly #sightings: Sighting[] = [];
  readonly #uncaptured: UncapturedFiles;
  readonly #namedFiles = new Map<CallLog, NamedFiles>();
  readonly #edited = new Map<string, Version | null>();
  readonly #aborter = new AbortController();
  #last: Capture;
  #background: string | undefined;
  #hasFailed = false;
  #latest: RunningLook;
  #next: Promise<void> | undefined;

  constructor(
    private readonly stores: CheckpointStores,
    private readonly changeSets: ChangeSets,
    private readonly turn: LookingTurn,
  ) {
    this.#last = turn.opening;
    this.#latest = { startedAt: turn.opening.startedAt, done: Promise.resolve() };
    this.#uncaptured = new UncapturedFiles(turn.folder.cwd, stores.limits.fileBytes);
  }

  /** Settles when a look has finished that started at this time or later. */
  since(time: number): Promise<void> {
    if (this.#latest.startedAt >= time && !this.#hasFailed) return this.#latest.done;
    const start = (): Promise<void> => {
      this.#next = undefined;
      this.#latest = { startedAt: Date.now(), done: this.#lookInPassing() };
      return this.#latest.done;
    };
    return (this.#next ??= this.#latest.done.then(start, start));
  }

  /** Makes an edit undoable even where checkpoints leave its files out. */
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

  /** Ends the look that is running, and takes no more in passing. */
  abort(reason: unknown): void {
    this.#aborter.abort(reason);
  }

  /** Settles when no look is running or due. */
  async idle(): Promise<void> {
    await Promise.allSettled([this.#latest.done, this.#next]);
  }

  /** Takes the closing look, and judges every version with all that is known of the calls. */
  async close(store: OpenStore, signal: AbortSignal): Promise<{ steps: Step[]; closing: Capture }> {
    const closing = await store.folder(this.turn.folder.cwd).captureWhatFits(signal);
    await this.#record(store, closing);
    return { steps: await this.#judge(store.objects), closing };
  }

  /** The files that edit calls changed where no earlier version is stored. */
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

  async #lookInPassing(): Promise<void> {
    const { changeSet, folder } = this.turn;
    try {
      this.#aborter.signal.throwIfAborted();
      await this.#withStore(async (store) => {
        const capture = await store.folder(folder.cwd).capture('whole', this.#aborter.signal);
        if (!(await this.#record(store, capture))) return;
        const changes = changesFrom(await this.#judge(store.objects));
        this.changeSets.save({
          ...changeSet,
          ...changes,
          last: await store.save(capture.checkpoint),
        });
      });
    } catch (error) {
      this.#hasFailed = true;
      // Another look would open the connection again, which only the user may do.
      if (error instanceof HostUnreachableError) this.abort(error);
      throw error;
    }
  }

  /** Returns whether anything has changed since the last look. */
  async #record(store: OpenStore, capture: Capture): Promise<boolean> {
    const { objects } = store;
    const { checkpoint, startedAt, endedAt } = capture;
    const { files, folders } = await differenceOf(objects, this.#last.checkpoint, checkpoint);
    const uncaptured = await this.#uncaptured.changes(objects, checkpoint, files);
    const found = [
      ...files,
      ...uncaptured.map((pair) => ({ ...pair, isUncaptured: true })),
      ...folders.map((folder) => ({ path: folder.path, before: null, after: null, folder })),
    ];

    if (found.length > 0) {
      // Listing processes is slow, and a running call's own would be among them.
      const [background] = this.turn.calls.isQuiet ? await this.turn.backgroundCommands() : [];
      const look = {
        startedAt,
        endedAt,
        previous: { startedAt: this.#last.startedAt, endedAt: this.#last.endedAt },
        followsFailure: this.#hasFailed,
        background: background ?? this.#background,
      };
      if (this.turn.calls.isQuiet) this.#background = background;
      for (const one of await dated(this.turn.folder, found, look, capture)) {
        this.#sightings.push(one);
      }
      this.#pin(store);
    }
    this.#last = capture;
    this.#hasFailed = false;
    return found.length > 0;
  }

  async #judge(objects: ObjectStore): Promise<Step[]> {
    const actorOf = async (caller: Caller) => {
      const [calls, files] = [caller.calls.started, this.#filesOf(caller)];
      await files.resolve(calls);
      return { calls, files };
    };
    return attribute(this.#sightings, {
      ...(await actorOf(this.turn)),
      neighbours: await Promise.all(this.turn.neighbours.map(actorOf)),
      announcesCalls: this.turn.announcesCalls(),
      shortCommandMs: this.stores.limits.shortCommandMs,
      withEdits: async (sighting, diffs) => {
        const key = sha256(JSON.stringify([sighting.before, sighting.after, diffs]));
        const known = this.#edited.get(key);
        const edited =
          known === undefined ? await withReportedEdits(objects, sighting, diffs) : known;
        this.#edited.set(key, edited);
        return edited;
      },
    });
  }

  /** Clean-up may run during a turn, and the stored change set does not name every version yet. */
  #pin({ pinned }: OpenStore): void {
    pinned.set(this.turn.changeSet.id, () => ({
      trees: [this.#last.checkpoint.tree],
      contents: [
        ...this.#sightings.flatMap(idsOf),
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

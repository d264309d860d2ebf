import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../hosts/host';
import { CapturedFolder } from '../capture/captured-folder';
import { emptyCheckpoint, type Checkpoint, type Needs, type SavedCheckpoint } from '../checkpoint';
import type { CheckpointLimits } from '../limits';
import { ObjectStore } from './object-store';

/** How many folders keep their last checkpoint in memory. An evicted folder's next capture is only slower. */
const rememberedFolders = 16;

type Details = Omit<Checkpoint, 'tree' | 'head'>;

/** The in-memory caches of a store that has been used since Holdfast started. */
export class OpenStore {
  /** Keyed by path, with the most recently used folder last. */
  readonly #folders = new Map<string, CapturedFolder>();
  /** Avoids saving the same details twice. The key is the `otherModes` array, which captures reuse. */
  #savedDetails = new WeakMap<object, { readonly details: Details; readonly id: string }>();
  /**
   * Objects that a running turn or an open panel needs, but that no database record references. Pruning keeps
   * them. If a key is a folder's path, the pin is dropped when that folder is evicted from the cache.
   */
  readonly pinned = new Map<string, () => Needs>();

  constructor(
    readonly id: string,
    readonly objects: ObjectStore,
    private readonly limits: CheckpointLimits,
  ) {}

  knows(cwd: string): boolean {
    return this.#folders.has(cwd);
  }

  /** The result is valid only while the caller holds the store's lock. */
  folder(cwd: string): CapturedFolder {
    const folder = this.#folders.get(cwd) ?? new CapturedFolder(this.objects, cwd, this.limits);
    this.#folders.delete(cwd);
    this.#folders.set(cwd, folder);
    return folder;
  }

  /** Evicts folders from the cache. Nobody else may be using the store. */
  forgetFolders(isForgotten: (cwd: string) => boolean): void {
    for (const cwd of this.#folders.keys()) if (isForgotten(cwd)) this.#forget(cwd);
    this.#savedDetails = new WeakMap();
  }

  /** Nobody else may be using the store. */
  forgetLeastUsedFolders(): void {
    for (const [cwd, { isBusy }] of [...this.#folders].slice(0, -rememberedFolders)) {
      if (!isBusy) this.#forget(cwd);
    }
  }

  /** Saves a checkpoint's lists as a blob, because for a big folder they would bloat the database. */
  async save({ tree, head, ...details }: Checkpoint): Promise<SavedCheckpoint> {
    if (isDeepStrictEqual({ ...emptyCheckpoint, ...details }, emptyCheckpoint)) {
      return { tree, head, details: null };
    }
    let saved = this.#savedDetails.get(details.otherModes);
    if (!saved || !isDeepStrictEqual(saved.details, details)) {
      saved = { details, id: await this.objects.add(Buffer.from(JSON.stringify(details))) };
      this.#savedDetails.set(details.otherModes, saved);
    }
    return { tree, head, details: saved.id };
  }

  async load({ tree, head, details }: SavedCheckpoint): Promise<Checkpoint> {
    if (!details) return { ...emptyCheckpoint, tree, head };
    return { ...(JSON.parse(String(await this.objects.read(details))) as Details), tree, head };
  }

  /** Whether a repair has removed a tree or the details blob that this checkpoint needs. */
  async lacks({ tree, details }: SavedCheckpoint): Promise<boolean> {
    const listing = await this.objects.git(['ls-tree', '-r', '-d', tree], {
      accepts: (code) => code === 1 || code === 128,
    });
    return listing.code !== 0 || (!!details && (await this.objects.sizes([details])).size === 0);
  }

  #forget(cwd: string): void {
    this.#folders.delete(cwd);
    this.pinned.delete(cwd);
  }
}

export async function storeAt(id: string, host: Host): Promise<ObjectStore> {
  const { own } = await host.disk.places();
  return new ObjectStore(host, `${own}/checkpoints/${id}`);
}

import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../hosts/host';
import { CapturedFolder } from '../capture/captured-folder';
import { emptyCheckpoint, type Checkpoint, type Needs, type SavedCheckpoint } from '../checkpoint';
import type { CheckpointLimits } from '../limits';
import { ObjectStore } from './object-store';

/** Each folder that is remembered holds its last checkpoint in memory. A forgotten one is merely slower once. */
const rememberedFolders = 16;

type Details = Omit<Checkpoint, 'tree' | 'head'>;

/** A store that is in use in this launch. A project and its worktrees share one. */
export class OpenStore {
  /** By path, the most recently used last. */
  readonly #folders = new Map<string, CapturedFolder>();
  /** By the list of modes, which stays the same object from capture to capture while it is unchanged. */
  #savedDetails = new WeakMap<object, { readonly details: Details; readonly id: string }>();
  /** What a running turn or an open panel needs, and no record names. A key may be a folder's path. */
  readonly pinned = new Map<string, () => Needs>();

  constructor(
    readonly id: string,
    readonly objects: ObjectStore,
    private readonly limits: CheckpointLimits,
  ) {}

  knows(cwd: string): boolean {
    return this.#folders.has(cwd);
  }

  /** Keep the result only for as long as the store is in use. */
  folder(cwd: string): CapturedFolder {
    const folder = this.#folders.get(cwd) ?? new CapturedFolder(this.objects, cwd, this.limits);
    this.#folders.delete(cwd);
    this.#folders.set(cwd, folder);
    return folder;
  }

  /** Call it only while nobody uses the store. */
  forgetFolders(isForgotten: (cwd: string) => boolean): void {
    for (const cwd of this.#folders.keys()) if (isForgotten(cwd)) this.#forget(cwd);
    this.#savedDetails = new WeakMap();
  }

  /** Call it only while nobody uses the store. */
  forgetLeastUsedFolders(): void {
    for (const [cwd, { isBusy }] of [...this.#folders].slice(0, -rememberedFolders)) {
      if (!isBusy) this.#forget(cwd);
    }
  }

  /** Puts a checkpoint's lists into the store, since they grow with the folder and not with a change. */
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

  /** Whether a repair has taken part of what it takes to compare this checkpoint with another. */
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

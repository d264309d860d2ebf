import { ancestorsOf, placeOf } from '../base/relative-paths';
import { GitError } from '../git/git';
import type { Host } from '../hosts/host';
import { Capturer } from './capturer';
import { emptyCheckpoint, LastingGap, type Checkpoint } from './checkpoint';
import { differenceOf, type Difference } from './difference';
import type { CheckpointLimits } from './limits';
import { DamagedStoreError, ObjectStore } from './object-store';

/** A store that is in use in this launch. `CheckpointStores` lets one caller at a time have it. */
export class OpenStore {
  #capturer: { readonly cwd: string; readonly capturer: Capturer } | undefined;
  /** Kept, so that a folder past a limit is not walked again at each turn. */
  #gap: { readonly cwd: string; readonly error: LastingGap } | undefined;
  #hasHeldFiles = false;

  constructor(
    readonly id: string,
    readonly objects: ObjectStore,
    private readonly limits: CheckpointLimits,
  ) {}

  async capture(cwd: string, leastFreeBytes = this.limits.leastFreeBytes): Promise<Checkpoint> {
    const { host } = this.objects;
    if (this.#gap?.cwd === cwd) throw this.#gap.error;
    if (!this.#hasHeldFiles && (await host.disk.list(cwd, [''])).length === 0) {
      return emptyCheckpoint;
    }
    this.#hasHeldFiles = true;

    const attempt = (): Promise<Checkpoint> => this.#attempt(cwd, leastFreeBytes);
    try {
      // A file may change while git reads it, and the count of bytes is exact only in a first look.
      return await attempt().catch(attempt);
    } catch (error) {
      if (error instanceof LastingGap) this.#gap = { cwd, error };
      throw error;
    }
  }

  difference(before: Checkpoint, after: Checkpoint): Promise<Difference> {
    return differenceOf(this.objects, before, after);
  }

  /** Those of the paths that the folder's git ignores and does not track. */
  async ignored(cwd: string, paths: readonly string[]): Promise<Set<string>> {
    const { rules } = await this.#capturerFor(cwd);
    // Git refuses a path that leads through a symlink.
    const ways = await this.objects.host.disk.inspect(cwd, [
      ...new Set(paths.flatMap(ancestorsOf)),
    ]);
    const asked = paths.filter(
      (path) =>
        !rules.isTracked(path) && ancestorsOf(path).every((one) => ways.get(one)?.kind !== 'link'),
    );
    return rules.matching(asked);
  }

  /** Whether a failure came from damage to the store. */
  async isDamagedBy(error: unknown): Promise<boolean> {
    const isSuspect = error instanceof GitError || error instanceof DamagedStoreError;
    return isSuspect && !(await this.objects.isSound());
  }

  async #attempt(cwd: string, leastFreeBytes: number): Promise<Checkpoint> {
    try {
      return await (await this.#capturerFor(cwd)).capture(leastFreeBytes);
    } catch (error) {
      this.#capturer = undefined;
      throw error;
    }
  }

  async #capturerFor(cwd: string): Promise<Capturer> {
    if (this.#capturer?.cwd === cwd) return this.#capturer.capturer;
    const { objects, limits } = this;
    const { home, own } = await objects.host.disk.places();
    if (placeOf(home, cwd) !== null || /^([a-z]:)?[\\/]$/i.test(cwd)) {
      throw new LastingGap('They are never taken of a home folder or a root.');
    }
    await objects.prepare();
    const folder = { host: objects.host, cwd };
    const ownPlace = placeOf(own, cwd) === '' ? 'checkpoints' : placeOf(own, cwd);
    const capturer = new Capturer({ folder, objects, limits, ownPlace });
    this.#capturer = { cwd, capturer };
    return capturer;
  }
}

export async function openStore(
  id: string,
  host: Host,
  limits: CheckpointLimits,
): Promise<OpenStore> {
  return new OpenStore(id, await storeAt(id, host), limits);
}

export async function storeAt(id: string, host: Host): Promise<ObjectStore> {
  const { own } = await host.disk.places();
  return new ObjectStore(host, `${own}/checkpoints/${id}`);
}

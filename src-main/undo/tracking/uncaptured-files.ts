import type { NamedFile } from '#contract/changes';
import { isOutside } from '../../base/path-rules';
import { withAncestors } from '../../base/relative-paths';
import { isSameVersion, type Checkpoint, type Version } from '../../checkpoints/checkpoint';
import type { VersionPair } from '../../checkpoints/version-pairs';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import { storeSingleFile } from '../current-versions';

/** Tracks edited files that no checkpoint holds: those in ignored folders or outside the folder. */
export class UncapturedFiles {
  /** By path, the version that was last seen. Null if the file did not exist. */
  readonly #followed = new Map<string, Version | null>();

  constructor(
    private readonly cwd: string,
    private readonly maxBytes: number,
  ) {}

  /** Stores files before an edit. A missing file is tracked too, in case it turns out to be ignored. */
  async storeBeforeEdit(
    objects: ObjectStore,
    paths: readonly string[],
    checkpoint: Checkpoint,
  ): Promise<void> {
    const fresh = paths.filter((path) => path && !this.#followed.has(path));
    const found = await objects.host.disk.inspect(this.cwd, fresh);
    for (const path of fresh) {
      if (!found.has(path)) this.#followed.set(path, null);
      else if (this.#isLeftOut(path, checkpoint)) await this.#follow(objects, path);
    }
  }

  /** The followed files that have changed since they were last seen. */
  async changes(
    objects: ObjectStore,
    checkpoint: Checkpoint,
    captured: readonly VersionPair[],
  ): Promise<VersionPair[]> {
    for (const { path } of captured) this.#followed.delete(path);
    const changes: VersionPair[] = [];
    for (const [path, before] of [...this.#followed]) {
      const after =
        before || this.#isLeftOut(path, checkpoint) ? await this.#follow(objects, path) : before;
      if (after !== undefined && !isSameVersion(before, after)) {
        changes.push({ path, before, after });
      }
    }
    return changes;
  }

  get versionIds(): string[] {
    return [...this.#followed.values()].flatMap((version) => version?.id ?? []);
  }

  /** The edited files whose earlier version is stored nowhere. */
  unstoredAmong(paths: readonly string[], checkpoint: Checkpoint): NamedFile[] {
    return [...new Set(paths)]
      .filter((path) => !this.#followed.has(path) && this.#isLeftOut(path, checkpoint))
      .map((path) => ({
        path,
        reason: isOutside(this.cwd, path)
          ? 'Outside this folder'
          : 'In a place that checkpoints leave out',
      }));
  }

  /** Stores a file's current version. If that fails, stops tracking the file and returns undefined. */
  async #follow(objects: ObjectStore, path: string): Promise<Version | null | undefined> {
    const known = this.#followed.get(path);
    const version = await storeSingleFile(objects, this.cwd, path, this.maxBytes, known);
    if (version === undefined) this.#followed.delete(path);
    else this.#followed.set(path, version);
    return version;
  }

  #isLeftOut(path: string, { leftOut }: Checkpoint): boolean {
    const places = new Set(withAncestors(path));
    return isOutside(this.cwd, path) || leftOut.some(([one]) => places.has(one));
  }
}

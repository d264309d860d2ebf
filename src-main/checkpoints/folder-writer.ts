// Writes stored file versions into a folder. `change-writer.ts` calls this for every kind of undo, and
// `restore-contents.ts` for restoring a worktree. The caller must hold the store's lock.
//
// Invariant: a file is replaced atomically, and only if it still has the version that the plan expects. So
// an edit made since the plan is kept, and repeating a plan after a crash is harmless. The check and the
// write are separate steps, so an edit that lands between them can still be overwritten.
//
// A file that cannot be written is left as it is and reported, and the other files are still written. A
// lost connection or a damaged store stops the whole write with an error.
import assert from 'node:assert';
import pLimit from 'p-limit';
import type { NamedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import { rootedAt } from '../base/path-rules';
import { DamagedStoreError, isSameVersion, type Version } from './checkpoint';
import { idOf, type ObjectStore } from './store/object-store';
import type { FileStep, FolderStep, Writes } from './unfinished-undos';
import { describeError } from '../database/storage-failure';
import { temporaryPathFor } from '../hosts/disk';
import { HostUnreachableError, type HostFolder } from '../hosts/host';

/** How many files are written in parallel. OpenSSH's sshd allows ten sessions per connection by default. */
const atOnce = { local: 32, remote: 4 };
/** A plan with more files than this is flushed to disk once at the end, instead of after each file. */
const syncedSingly = 100;
/** Most file systems round a file's size up to a multiple of this. */
const blockBytes = 4096;

/** Throws unless the store has every version that going forward or back would write. */
export function checkVersions(objects: ObjectStore, { steps }: Writes): Promise<void> {
  return objects.check(steps.flatMap(contentIdsOf));
}

function contentIdsOf({ was, becomes }: FileStep): string[] {
  return [was?.id ?? [], becomes?.id ?? []].flat();
}

/**
 * Sorts the steps so that those that free the most space come first. Throws unless the disk then has room for
 * every step, counting that an atomic write briefly needs both the old file and the new file.
 */
export async function fitToDisk(
  objects: ObjectStore,
  cwd: string,
  given: readonly FileStep[],
): Promise<FileStep[]> {
  const sizes = await objects.sizes(given.flatMap(contentIdsOf));
  const sizeOf = (version: Version | null): number =>
    version ? Math.ceil((sizes.get(version.id) ?? 0) / blockBytes) * blockBytes : 0;
  const growthOf = ({ was, becomes }: FileStep): number => sizeOf(becomes) - sizeOf(was);
  const steps = given.toSorted(
    (a, b) => Number(!!a.becomes) - Number(!!b.becomes) || growthOf(a) - growthOf(b),
  );

  let [grown, needed] = [0, 0];
  for (const step of steps) {
    if (isSameVersion(step.was, step.becomes)) continue;
    needed = Math.max(needed, grown + sizeOf(step.becomes));
    grown += growthOf(step);
  }
  if ((await objects.host.disk.freeBytes(cwd)) < needed) {
    throw new Refused(
      'conflict',
      'The disk is too full to put these files back, so nothing was changed.',
    );
  }
  return steps;
}

/** Removes the temporary files that are left behind if Holdfast is killed in the middle of a write. */
export async function removeTemporaries(
  { host, cwd }: HostFolder,
  { steps }: Writes,
): Promise<void> {
  const found = await host.disk.inspect(
    cwd,
    steps.map(({ path }) => temporaryPathFor(path)),
  );
  for (const path of found.keys()) await host.disk.put(...rootedAt(cwd, path), null);
}

export class FolderWriter {
  readonly #leftAlone: NamedFile[] = [];
  #syncsLater = false;

  constructor(
    private readonly objects: ObjectStore,
    private readonly cwd: string,
    private readonly maxBytes: number,
  ) {}

  /** Returns the files that could not be written, each with the reason. */
  async write({ steps, foldersToRemove, foldersToMake }: Writes): Promise<NamedFile[]> {
    const { objects, cwd } = this;
    const { disk } = objects.host;
    const paths = new Set(steps.map(({ path }) => path));
    assert(paths.size === steps.length, 'Steps run in parallel, so each needs its own path.');
    const due = steps.filter(({ was, becomes }) => !isSameVersion(was, becomes));
    const byContent = Map.groupBy(due, ({ becomes }) => becomes?.id);
    const byPath = (a: FolderStep, b: FolderStep): number => (a.path < b.path ? -1 : 1);

    this.#syncsLater = due.length > syncedSingly;

    // Deleting first and creating last lets a file replace a folder of the same name, and the reverse.
    await this.#replaceAll(byContent.get(undefined) ?? [], new Map());
    for (const { path } of foldersToRemove.toSorted(byPath).reverse()) {
      await this.#attempt(path, () => disk.removeFolder(cwd, path));
    }
    for (const { path, mode } of foldersToMake.toSorted(byPath)) {
      await this.#attempt(path, () => disk.makeFolder(cwd, path, mode && mode | 0o700));
    }
    for await (const contents of objects.contents(
      due.flatMap(({ becomes }) => becomes?.id ?? []),
    )) {
      await this.#replaceAll(
        [...contents.keys()].flatMap((id) => byContent.get(id) ?? []),
        contents,
      );
    }
    if (this.#syncsLater) await disk.sync(cwd);
    return this.#leftAlone;
  }

  async #replaceAll(
    steps: readonly FileStep[],
    contents: ReadonlyMap<string, Buffer>,
  ): Promise<void> {
    const limit = pLimit(this.objects.host.isLocal ? atOnce.local : atOnce.remote);
    let failure: { readonly error: unknown } | undefined;
    // Stop at a lost connection. Another write would reconnect, which only the user may decide to do.
    await limit.map(steps, async (step) => {
      if (failure) return;
      await this.#attempt(step.path, () => this.#replace(step, contents)).catch(
        (error: unknown) => (failure = { error }),
      );
    });
    if (failure) throw failure.error;
  }

  async #replace(
    { path, was, becomes }: FileStep,
    contents: ReadonlyMap<string, Buffer>,
  ): Promise<void> {
    const { disk } = this.objects.host;
    const place = rootedAt(this.cwd, path);
    const entry = await disk.read(...place, this.maxBytes);
    const found = entry && { id: idOf(entry.bytes), mode: entry.mode };
    if (isSameVersion(found, becomes)) return;
    if (!isSameVersion(found, was)) {
      throw new Error('The file changed just before it was to be written');
    }
    if (!becomes) return disk.put(...place, null);
    const bytes = contents.get(becomes.id);
    if (!bytes) throw new DamagedStoreError();
    await disk.put(...place, { bytes, mode: becomes.mode }, this.#syncsLater);
  }

  async #attempt(path: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof HostUnreachableError) throw error;
      this.#leftAlone.push({ path, reason: describeError(error) });
    }
  }
}

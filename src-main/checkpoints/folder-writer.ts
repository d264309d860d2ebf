import pLimit from 'p-limit';
import type { NamedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import { rootedAt } from '../base/path-rules';
import { DamagedStoreError, isSameVersion, type Version } from './checkpoint';
import { idOf, type ObjectStore } from './store/object-store';
import type { FileStep, FolderStep, Writes } from './unfinished-undos';
import { describeError } from '../database/storage-failure';
import { temporaryBeside } from '../hosts/disk';
import { HostUnreachableError, type HostFolder } from '../hosts/host';

/** Each write waits for a disk or a round trip. sshd allows ten sessions at once by default. */
const atOnce = { local: 32, remote: 4 };
/** A plan with more files than this syncs once at its end, and not after each file. */
const syncedSingly = 100;
/** What even a small file takes on most disks. */
const blockBytes = 4096;

export function reversed({ steps, foldersToMake, foldersToRemove }: Writes): Writes {
  return {
    steps: steps.map(({ path, was, becomes }) => ({ path, was: becomes, becomes: was })),
    foldersToRemove: foldersToMake,
    foldersToMake: foldersToRemove,
  };
}

/** Throws unless the store has every version that going forward or back would write. */
export function checkVersions(objects: ObjectStore, { steps }: Writes): Promise<void> {
  return objects.check(
    steps.flatMap(({ was, becomes }) => [was?.id ?? [], becomes?.id ?? []].flat()),
  );
}

/**
 * Puts the steps that free the most room first, and throws unless the folder's disk can then take
 * each write, which needs room for the new file beside the old.
 */
export async function fitToDisk(
  objects: ObjectStore,
  cwd: string,
  given: readonly FileStep[],
): Promise<FileStep[]> {
  const sizes = await objects.sizes(
    given.flatMap(({ was, becomes }) => [was?.id ?? [], becomes?.id ?? []].flat()),
  );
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

/** Removes what a kill in the middle of a write left behind. */
export async function removeTemporaries(
  { host, cwd }: HostFolder,
  { steps }: Writes,
): Promise<void> {
  const found = await host.disk.inspect(
    cwd,
    steps.map(({ path }) => temporaryBeside(path)),
  );
  for (const path of found.keys()) await host.disk.put(...rootedAt(cwd, path), null);
}

/** Carries out a plan's writes. Doing so again, wholly or after a part, changes nothing more. */
export class FolderWriter {
  readonly #leftAlone: NamedFile[] = [];
  #syncsLater = false;

  constructor(
    private readonly objects: ObjectStore,
    private readonly cwd: string,
    private readonly maxBytes: number,
  ) {}

  /** Returns the files that it had to leave as they were. */
  async write({ steps, foldersToRemove, foldersToMake }: Writes): Promise<NamedFile[]> {
    const { objects, cwd } = this;
    const { disk } = objects.host;
    const due = steps.filter(({ was, becomes }) => !isSameVersion(was, becomes));
    const byContent = Map.groupBy(due, ({ becomes }) => becomes?.id);
    const byPath = (a: FolderStep, b: FolderStep): number => (a.path < b.path ? -1 : 1);

    this.#syncsLater = due.length > syncedSingly;

    // In this order, a file and a folder can take each other's place.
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
    // Going on after a lost connection would make a new one, and nothing may go on by itself.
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
    if (!isSameVersion(found, was)) throw new Error('It changed at the last moment');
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

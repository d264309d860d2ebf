import { allFinished } from '../../base/all-finished';
import { withAncestors } from '../../base/relative-paths';
import { GitError } from '../../git/git';
import type { Repository } from '../../git/repository';
import type { ClockOffset, Entry, FileInfo } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';
import { emptyTree, NoRoomError, type Checkpoint } from '../checkpoint';
import type { CheckpointLimits } from '../limits';
import type { ObjectStore } from '../store/object-store';
import { IgnoreRules } from './ignore-rules';
import { detailsOf } from './modes-and-folders';
import { foldName, foldsNames } from './name-folding';
import { StoreIndex, type IndexChange } from './store-index';
import { PathClassifier } from './path-classifier';

/** Git compares file times in whole seconds, so it can miss a second write that follows within this time. */
const racyWindowMs = 2000;

export interface CapturerOptions {
  readonly folder: HostFolder;
  readonly objects: ObjectStore;
  readonly limits: CheckpointLimits;
  readonly dataFolderPath: string | null;
}

/**
 * - `opening` fails well before the disk is full, so that there is still room to save drafts.
 * - `whole` succeeds as long as the changed files fit on the disk.
 * - `partial` does not fail at a limit or a full disk. It leaves out the files that do not fit.
 */
export type CaptureKind = 'opening' | 'whole' | 'partial';

export interface Capture {
  readonly checkpoint: Checkpoint;
  /** Both times are on this machine's clock, even for a remote folder. */
  readonly startedAt: number;
  readonly endedAt: number;
  readonly clock: ClockOffset;
  /** The metadata of files that changed just before the capture, taken before git read their contents. */
  readonly recent: ReadonlyMap<string, FileInfo>;
  readonly repository: Repository | null;
}

/**
 * Takes one folder's checkpoints. The first capture inspects every file, and later captures inspect only the
 * files that git reports as changed. A failure leaves the cached state unreliable, so the caller must then
 * create a new `Capturer`.
 */
export class Capturer {
  readonly rules: IgnoreRules;
  readonly index: StoreIndex;
  #last: Checkpoint | undefined;
  /** The index's totals. `bytes` is an upper bound, because a file's old size is never subtracted. */
  #held = { files: 0, bytes: 0 };
  /** The files that changed so shortly before the last capture that git could miss another write to them. */
  #recent = new Map<string, FileInfo>();
  /**
   * Files that the project tracks but the store's index lacks. Each capture checks them by name, because git
   * would not report such a file reappearing in an ignored folder.
   */
  #missingTracked: string[] = [];
  #foldsNames = false;

  constructor(private readonly parts: CapturerOptions) {
    this.rules = new IgnoreRules(parts.folder, parts.objects);
    this.index = new StoreIndex(parts.objects, parts.folder.cwd);
  }

  async capture(kind: CaptureKind): Promise<Capture> {
    const last = this.#last;
    const startedAt = Date.now();
    const [changed, all, others, tracked, clock] = await allFinished([
      this.index.touched(),
      last ? Promise.resolve([]) : this.index.all(),
      this.index.others(),
      this.rules.refresh(),
      this.parts.folder.host.disk.clockOffset(),
    ]);
    const touched = new Set([...changed, ...all, ...(await this.#respelled(others, tracked, all))]);
    const indexed = touched.union(this.#recent);
    const stored = indexed.difference(new Set(changed));
    const held = last ? { ...this.#held, files: this.#held.files - indexed.size } : this.#held;

    const classifier = new PathClassifier({
      ...this.parts,
      rules: this.rules,
      indexed,
      held,
      foldsNames: this.#foldsNames,
      allowance: kind === 'partial' ? { ...(await this.#allowance()), stored } : null,
    });
    await this.#classifyPaths(classifier, indexed, others, tracked);

    const isRecent = ({ changedAt }: FileInfo): boolean =>
      changedAt > startedAt + clock.aheadMs - clock.errorMs - racyWindowMs;
    const change = this.#changeFor(classifier, touched, indexed);
    const sizeOf = (paths: readonly string[]): number =>
      paths.reduce((sum, path) => sum + (classifier.covered.get(path)?.size ?? 0), 0);
    let tree = last?.tree;
    if (!tree || change.added.length + change.removed.length > 0) {
      await this.#checkRoom(kind, sizeOf(change.added.filter((path) => !stored.has(path))));
      tree = await this.#store(change, classifier, !last && all.length === 0, isRecent);
    }

    this.#held = {
      files: held.files + classifier.covered.size,
      bytes: held.bytes + sizeOf(change.added),
    };
    this.#recent = new Map(classifier.covered.entries().filter(([, info]) => isRecent(info)));
    const { repository } = this.rules;
    const head = repository?.head ?? null;
    const checkpoint = (this.#last = {
      tree,
      head,
      ...detailsOf(classifier, change.removed, last),
    });
    return { checkpoint, startedAt, endedAt: Date.now(), clock, recent: this.#recent, repository };
  }

  /** Finds the index entries that may have been renamed by letter case or Unicode normalization alone. */
  async #respelled(others: string[], tracked: string[], all: string[]): Promise<string[]> {
    const { leftOut = [], folders = [] } = this.#last ?? {};
    const known = new Set([...leftOut.map(([path]) => path), ...folders]);
    const fresh = others.filter((path) => !known.has(path));
    this.#foldsNames ||= await foldsNames(this.parts.folder, [...fresh, ...tracked, ...all]);
    if (!this.#foldsNames || !this.#last || fresh.length === 0) return [];
    const names = new Set(fresh.map(foldName));
    return (await this.index.all()).filter((path) =>
      withAncestors(foldName(path)).some((one) => names.has(one)),
    );
  }

  async #classifyPaths(
    classifier: PathClassifier,
    indexed: ReadonlySet<string>,
    others: readonly string[],
    tracked: readonly string[],
  ): Promise<void> {
    // Git lists neither `.git` nor an ignored folder that has a file in the index, so the folders that the
    // last checkpoint left out are checked again by name.
    const leftBefore = (this.#last?.leftOut ?? []).flatMap(([path, { reason, stamp }]) =>
      stamp || reason === 'unreadable' ? [] : path,
    );
    const matched = this.#last ? await this.rules.noteChanged([...indexed, ...others]) : [];
    const named = new Set([...indexed, ...tracked, ...matched, ...this.#missingTracked]);
    await classifier.classify(['.git', ...named, ...others, ...leftBefore]);
    this.#missingTracked = [...named].filter(
      (path) =>
        this.rules.isTracked(path) &&
        !classifier.covered.has(path) &&
        !classifier.folders.has(path),
    );
  }

  #changeFor(
    { covered }: PathClassifier,
    touched: ReadonlySet<string>,
    indexed: ReadonlySet<string>,
  ): IndexChange {
    const isAsItWas = (path: string): boolean =>
      !touched.has(path) && this.#recent.get(path)?.changedAt === covered.get(path)?.changedAt;
    // Git trusts size and times, so it would miss an edit in the same second. Removing the index
    // entry forces it to hash the file again.
    const removed = [...indexed].filter(
      (path) => !covered.has(path) || (!touched.has(path) && !isAsItWas(path)),
    );
    return { removed, added: [...covered.keys()].filter((path) => !isAsItWas(path)) };
  }

  async #allowance(): Promise<{ files: number; bytes: number }> {
    const { partialFiles, partialBytes, reservedBytes } = this.parts.limits;
    const room = Math.max((await this.#freeBytes()) - reservedBytes, 0);
    return { files: partialFiles, bytes: Math.min(partialBytes, room) };
  }

  async #checkRoom(kind: CaptureKind, newBytes: number): Promise<void> {
    const { leastFreeBytes, reservedBytes } = this.parts.limits;
    if (kind === 'opening' && (await this.#freeBytes()) < leastFreeBytes) {
      throw new NoRoomError('Less than 1 GB is free on the disk.');
    }
    if (kind === 'whole' && newBytes > 0 && (await this.#freeBytes()) < reservedBytes + newBytes) {
      throw new NoRoomError('The disk is too full to store the changed files.');
    }
  }

  #freeBytes(): Promise<number> {
    const { host, path } = this.parts.objects;
    return host.disk.freeBytes(path);
  }

  async #store(
    change: IndexChange,
    classifier: PathClassifier,
    isIndexEmpty: boolean,
    isRecent: (info: FileInfo) => boolean,
  ): Promise<string> {
    const { repository } = this.rules;
    if (isIndexEmpty && repository?.head?.length === emptyTree.length && change.added.length > 0) {
      try {
        return await this.index.fillFromRepository(change.added, repository);
      } catch (error) {
        // The repository's objects may be damaged, and the files are not.
        if (!(error instanceof GitError)) throw error;
      }
    }
    try {
      return await this.index.update(change);
    } catch (error) {
      const safer =
        error instanceof GitError && (await this.#readChangingFiles(change, classifier, isRecent));
      if (!safer) throw error;
      return this.index.update(safer);
    }
  }

  /**
   * Git fails the whole update if one file vanishes while being read, which happens when a watcher rebuilds a
   * folder. For the retry, Holdfast reads the recently changed files itself, and treats a missing file as
   * deleted.
   */
  async #readChangingFiles(
    { removed, added }: IndexChange,
    { covered }: PathClassifier,
    isRecent: (info: FileInfo) => boolean,
  ): Promise<IndexChange | null> {
    const { folder, limits } = this.parts;
    const { host, cwd } = folder;
    const found = await host.disk.inspect(cwd, added);
    const busy = new Set(
      added.filter((path) => {
        const info = found.get(path);
        return !info || isRecent(info);
      }),
    );
    if (busy.size === 0) return null;

    const read = new Map<string, Entry>();
    for (const path of busy) {
      const entry = await host.disk.read(cwd, path, limits.fileBytes);
      if (entry) read.set(path, entry);
      else covered.delete(path);
    }
    return { removed: [...removed, ...busy], added: added.filter((path) => !busy.has(path)), read };
  }
}

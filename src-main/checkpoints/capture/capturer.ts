import { allEnded } from '../../base/all-ended';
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
import { folded, foldsNames } from './spelling';
import { StoreIndex, type IndexChange } from './store-index';
import { Survey } from './survey';

/** Git compares times in whole seconds, and so can miss what happens to a file just after a capture. */
const settlingMs = 2000;

export interface CapturerParts {
  readonly folder: HostFolder;
  readonly objects: ObjectStore;
  readonly limits: CheckpointLimits;
  readonly ownPlace: string | null;
}

/**
 * - `opening` pauses well before the disk is full, so that drafts still save.
 * - `whole` goes on for as long as the changed files fit.
 * - `partial` leaves out what is past a limit or does not fit, where the others fail.
 */
export type CaptureKind = 'opening' | 'whole' | 'partial';

export interface Capture {
  readonly checkpoint: Checkpoint;
  /** On this machine's clock. */
  readonly startedAt: number;
  readonly endedAt: number;
  readonly clock: ClockOffset;
  /** The files that had only just changed, as they were before git read them. */
  readonly recent: ReadonlyMap<string, FileInfo>;
  readonly repository: Repository | null;
}

/**
 * Takes one folder's checkpoints. The first looks at every file, and a later one only at what git finds
 * changed. After a failure it knows too little to go on, and another has to take its place.
 */
export class Capturer {
  readonly rules: IgnoreRules;
  readonly index: StoreIndex;
  #last: Checkpoint | undefined;
  /** What the index holds. The bytes are an upper bound, since a file's earlier size is not kept. */
  #held = { files: 0, bytes: 0 };
  /** The files that had only just changed at the last capture. */
  #recent = new Map<string, FileInfo>();
  /** What the project tracks and the index lacks. Git would not show it returning to an ignored folder. */
  #awaited: string[] = [];
  #foldsNames = false;

  constructor(private readonly parts: CapturerParts) {
    this.rules = new IgnoreRules(parts.folder, parts.objects);
    this.index = new StoreIndex(parts.objects, parts.folder.cwd);
  }

  async capture(kind: CaptureKind): Promise<Capture> {
    const last = this.#last;
    const startedAt = Date.now();
    const [changed, all, others, tracked, clock] = await allEnded([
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

    const survey = new Survey({
      ...this.parts,
      rules: this.rules,
      indexed,
      held,
      foldsNames: this.#foldsNames,
      allowance: kind === 'partial' ? { ...(await this.#allowance()), stored } : null,
    });
    await this.#lookAround(survey, indexed, others, tracked);

    const isRecent = ({ changedAt }: FileInfo): boolean =>
      changedAt > startedAt + clock.aheadMs - clock.errorMs - settlingMs;
    const change = this.#changeFor(survey, touched, indexed);
    const sizeOf = (paths: readonly string[]): number =>
      paths.reduce((sum, path) => sum + (survey.covered.get(path)?.size ?? 0), 0);
    let tree = last?.tree;
    if (!tree || change.added.length + change.removed.length > 0) {
      await this.#checkRoom(kind, sizeOf(change.added.filter((path) => !stored.has(path))));
      tree = await this.#store(change, survey, !last && all.length === 0, isRecent);
    }

    this.#held = {
      files: held.files + survey.covered.size,
      bytes: held.bytes + sizeOf(change.added),
    };
    this.#recent = new Map(survey.covered.entries().filter(([, facts]) => isRecent(facts)));
    const { repository } = this.rules;
    const head = repository?.head ?? null;
    const checkpoint = (this.#last = { tree, head, ...detailsOf(survey, change.removed, last) });
    return { checkpoint, startedAt, endedAt: Date.now(), clock, recent: this.#recent, repository };
  }

  /** The index entries that a new path may have replaced by a rename of case or composition alone. */
  async #respelled(others: string[], tracked: string[], all: string[]): Promise<string[]> {
    const { leftOut = [], folders = [] } = this.#last ?? {};
    const known = new Set([...leftOut.map(([path]) => path), ...folders]);
    const fresh = others.filter((path) => !known.has(path));
    this.#foldsNames ||= await foldsNames(this.parts.folder, [...fresh, ...tracked, ...all]);
    if (!this.#foldsNames || !this.#last || fresh.length === 0) return [];
    const names = new Set(fresh.map(folded));
    return (await this.index.all()).filter((path) =>
      withAncestors(folded(path)).some((one) => names.has(one)),
    );
  }

  async #lookAround(
    survey: Survey,
    indexed: ReadonlySet<string>,
    others: readonly string[],
    tracked: readonly string[],
  ): Promise<void> {
    // Git lists neither a `.git` nor an ignored folder of which the index holds something.
    const leftBefore = (this.#last?.leftOut ?? []).flatMap(([path, { reason, stamp }]) =>
      stamp || reason === 'unreadable' ? [] : path,
    );
    const matched = this.#last ? await this.rules.noteChanged([...indexed, ...others]) : [];
    const named = new Set([...indexed, ...tracked, ...matched, ...this.#awaited]);
    await survey.lookAt(['.git', ...named, ...others, ...leftBefore]);
    this.#awaited = [...named].filter(
      (path) =>
        this.rules.isTracked(path) && !survey.covered.has(path) && !survey.folders.has(path),
    );
  }

  #changeFor(
    { covered }: Survey,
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
    survey: Survey,
    isIndexEmpty: boolean,
    isRecent: (facts: FileInfo) => boolean,
  ): Promise<string> {
    const { repository } = this.rules;
    if (isIndexEmpty && repository?.head?.length === emptyTree.length && change.added.length > 0) {
      try {
        return await this.index.fillWithHelp(change.added, repository);
      } catch (error) {
        // The repository's objects may be damaged, and the files are not.
        if (!(error instanceof GitError)) throw error;
      }
    }
    try {
      return await this.index.update(change);
    } catch (error) {
      const safer = error instanceof GitError && (await this.#readBusy(change, survey, isRecent));
      if (!safer) throw error;
      return this.index.update(safer);
    }
  }

  /**
   * Git gives up on all files if one vanishes while it is read, as happens while a watcher rebuilds a
   * folder. So the files that are being rewritten are read here, and one that is gone is simply absent.
   */
  async #readBusy(
    { removed, added }: IndexChange,
    { covered }: Survey,
    isRecent: (facts: FileInfo) => boolean,
  ): Promise<IndexChange | null> {
    const { folder, limits } = this.parts;
    const { host, cwd } = folder;
    const found = await host.disk.inspect(cwd, added);
    const busy = new Set(
      added.filter((path) => {
        const facts = found.get(path);
        return !facts || isRecent(facts);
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

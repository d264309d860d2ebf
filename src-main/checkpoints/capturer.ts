import { allEnded } from '../base/all-ended';
import { parentOf, withAncestors } from '../base/relative-paths';
import { GitError } from '../git/git';
import type { Facts } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';
import { emptyCheckpoint, emptyTree, runnable, type Checkpoint } from './checkpoint';
import { IgnoreRules } from './ignore-rules';
import type { CheckpointLimits } from './limits';
import type { ObjectStore } from './object-store';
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
 * Takes one folder's checkpoints. The first looks at every file, and a later one only at what git finds
 * changed. After a failure it knows too little to go on, and another has to take its place.
 */
export class Capturer {
  readonly rules: IgnoreRules;
  readonly #index: StoreIndex;
  #last: Checkpoint | undefined;
  /** What the index holds. The bytes are an upper bound, since a file's earlier size is not kept. */
  #held = { files: 0, bytes: 0 };
  /** The files that had only just changed at the last capture. */
  #unsettled = new Map<string, Facts>();
  /** What the project tracks and the index lacks. Git would not show it returning to an ignored folder. */
  #awaited: string[] = [];

  constructor(private readonly parts: CapturerParts) {
    this.rules = new IgnoreRules(parts.folder, parts.objects);
    this.#index = new StoreIndex(parts.objects, parts.folder.cwd);
  }

  async capture(leastFreeBytes: number): Promise<Checkpoint> {
    const last = this.#last;
    const startedAt = Date.now();
    const [touched, others, tracked] = await allEnded([
      last ? this.#index.touched() : this.#index.all(),
      this.#index.others(),
      this.rules.refresh(),
    ]);
    const indexed = new Set([...touched, ...this.#unsettled.keys()]);
    const held = last ? { ...this.#held, files: this.#held.files - indexed.size } : this.#held;
    const survey = new Survey({ ...this.parts, rules: this.rules, indexed, held });
    // Git lists neither a `.git` nor an ignored folder of which the index holds something.
    const leftBefore = (last?.leftOut ?? []).flatMap(([path, { reason, stamp }]) =>
      stamp || reason === 'unreadable' ? [] : path,
    );
    const matched = last ? await this.rules.noteChanged([...indexed, ...others]) : [];
    const named = new Set([...indexed, ...tracked, ...matched, ...this.#awaited]);
    await survey.lookAt(['.git', ...named, ...others, ...leftBefore]);
    this.#awaited = [...named].filter(
      (path) =>
        this.rules.isTracked(path) && !survey.covered.has(path) && !survey.folders.has(path),
    );

    const change = this.#changeFor(survey, new Set(touched), indexed);
    const tree = await this.#store(change, !last && touched.length === 0, leastFreeBytes);
    const addedBytes = change.added.reduce(
      (sum, path) => sum + (survey.covered.get(path)?.size ?? 0),
      0,
    );
    this.#held = { files: held.files + survey.covered.size, bytes: held.bytes + addedBytes };
    this.#unsettled = new Map(
      survey.covered.entries().filter(([, { changedAt }]) => changedAt > startedAt - settlingMs),
    );
    const head = this.rules.repository?.head ?? null;
    return (this.#last = { tree, head, ...describe(survey, change.removed, last) });
  }

  #changeFor(
    { covered }: Survey,
    touched: ReadonlySet<string>,
    indexed: ReadonlySet<string>,
  ): IndexChange {
    const isAsItWas = (path: string): boolean =>
      !touched.has(path) && this.#unsettled.get(path)?.changedAt === covered.get(path)?.changedAt;
    // Git reads a file that it takes for unchanged only once it has forgotten that file.
    const removed = [...indexed].filter(
      (path) => !covered.has(path) || (!touched.has(path) && !isAsItWas(path)),
    );
    return { removed, added: [...covered.keys()].filter((path) => !isAsItWas(path)) };
  }

  async #store(
    change: IndexChange,
    isIndexEmpty: boolean,
    leastFreeBytes: number,
  ): Promise<string> {
    const { objects } = this.parts;
    if (this.#last && change.added.length + change.removed.length === 0) return this.#last.tree;
    if ((await objects.host.disk.freeBytes(objects.path)) < leastFreeBytes) {
      throw new Error('Less than 1 GB is free on the disk.');
    }

    const { repository } = this.rules;
    if (isIndexEmpty && repository?.head?.length === emptyTree.length && change.added.length > 0) {
      try {
        return await this.#index.fillWithHelp(change.added, repository);
      } catch (error) {
        // The repository's objects may be damaged, and the files are not.
        if (!(error instanceof GitError)) throw error;
      }
    }
    return this.#index.update(change);
  }
}

/** What a checkpoint records besides its tree. */
function describe(
  { covered, folders, leftOut }: Survey,
  removed: readonly string[],
  last: Checkpoint | undefined,
): Omit<Checkpoint, 'tree' | 'head'> {
  const usualMode = last?.usualMode ?? commonestMode(covered.values());
  const otherModes = new Map(last?.otherModes);
  for (const path of removed) otherModes.delete(path);
  for (const [path, { kind, mode }] of [...covered, ...folders]) {
    const isRunnable = kind === 'folder' || (mode & 0o100) !== 0;
    const isUsual = kind === 'link' || mode === (isRunnable ? runnable(usualMode) : usualMode);
    if (isUsual) otherModes.delete(path);
    else otherModes.set(path, mode);
  }

  const inTree = new Set([...new Set(covered.keys().map(parentOf))].flatMap(withAncestors));
  const bare = folders.keys().filter((path) => !inTree.has(path) && !leftOut.has(path));
  return { usualMode, otherModes: [...otherModes], folders: [...bare], leftOut: [...leftOut] };
}

function commonestMode(all: Iterable<Facts>): number {
  const byMode = Map.groupBy(
    [...all].filter(({ kind }) => kind === 'file'),
    ({ mode }) => mode & 0o666,
  );
  const [commonest] = [...byMode].sort(([, a], [, b]) => b.length - a.length);
  return commonest?.[0] ?? emptyCheckpoint.usualMode;
}

import type { NamedFile, PlannedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import { ancestorsOf, outermostFirst, parentOf, withAncestors } from '../base/relative-paths';
import { sha256 } from '../base/sha256';
import type { LedgerEntry } from '../checkpoints/change-log';
import { isSameVersion, type Checkpoint, type Version } from '../checkpoints/checkpoint';
import type { FolderChange } from '../checkpoints/difference';
import type { ObjectStore } from '../checkpoints/object-store';
import type { OpenStore } from '../checkpoints/open-store';
import type { FileStep, FolderStep, UndoPlan, Writes } from '../checkpoints/unfinished-undos';
import type { Facts } from '../hosts/disk';
import { carry } from './carry';

/** One turn's share in an undo or a redo. */
export interface Share {
  readonly turnId: string;
  readonly entries: readonly LedgerEntry[];
  readonly folders: readonly FolderChange[];
  readonly doubtAbout: (path: string) => string | null;
}

interface ProposedFile extends FileStep {
  readonly entries: UndoPlan['entries'];
  readonly hasMerged: boolean;
  readonly conflict: string | null;
  readonly doubt: string | null;
}

/** What the user chose. With no `shown`, there was no list to choose from. */
export interface Ticks {
  readonly shown?: readonly string[];
  readonly skipped: readonly string[];
  readonly forced: readonly string[];
}

/** What carrying some turns' changes, one after another, into a folder would do to each file. */
export class Proposal {
  readonly #files = new Map<string, ProposedFile>();
  /** The folders that are to exist or not to, and their modes. */
  readonly #folders = new Map<string, { readonly isWanted: boolean; readonly mode: number }>();
  readonly #obstacles = new Map<string, string>();
  #onDisk = new Map<string, Facts>();
  #ignored = new Set<string>();

  private constructor(private readonly isRedo: boolean) {}

  static async of(
    store: OpenStore,
    cwd: string,
    now: Checkpoint,
    shares: readonly Share[],
    isRedo: boolean,
  ): Promise<Proposal> {
    const proposal = new Proposal(isRedo);
    const current = await store.objects.files(now);
    for (const share of shares) await proposal.#add(store.objects, share, current);
    await proposal.#lookAtDisk(store, cwd, current);
    return proposal;
  }

  /** Those with a caution come first. */
  get files(): PlannedFile[] {
    const files = [...this.#files.values()].map((file) => this.#describe(file));
    return files.sort(
      (a, b) => Number(!a.caution) - Number(!b.caution) || (a.path < b.path ? -1 : 1),
    );
  }

  /** A file with a caution is taken only if the user ticked it as it now is. */
  choose({ shown, skipped, forced }: Ticks): Omit<UndoPlan, 'sessionId' | 'storeId' | 'purpose'> {
    if (shown && !new Set(shown).isSupersetOf(this.#files)) {
      throw new Refused(
        'conflict',
        'More files have changed since the list was shown. Look at it again.',
      );
    }
    const [unticked, ticked] = [new Set(skipped), new Set(forced)];
    const chosen: ProposedFile[] = [];
    const leftAlone: NamedFile[] = [];
    for (const file of this.#files.values()) {
      const { path, caution, isBlocked, token } = this.#describe(file);
      const isTaken = caution ? ticked.has(token) && !isBlocked : !unticked.has(path);
      if (isTaken) chosen.push(file);
      else leftAlone.push({ path, reason: caution ?? 'Not ticked' });
    }
    const steps = chosen.map(({ path, was, becomes }) => ({ path, was, becomes }));
    return {
      steps,
      ...this.#folderSteps(steps, leftAlone),
      entries: chosen.flatMap(({ entries }) => entries),
      leftAlone,
    };
  }

  async #add(
    objects: ObjectStore,
    share: Share,
    current: ReadonlyMap<string, Version>,
  ): Promise<void> {
    for (const entry of share.entries) {
      const { path } = entry;
      const soFar = this.#files.get(path);
      const found = soFar ? soFar.becomes : (current.get(path) ?? null);
      const { version, how } = await carry(objects, found, entry);
      const conflict = typeof how === 'object' ? how.conflict : null;
      const way = isSameVersion(found, version)
        ? { from: entry.to, to: entry.from }
        : { from: version, to: found };
      const hasOverwritten = conflict !== null || entry.hasOverwritten;
      const overwriting =
        entry.hasOverwritten && !this.isRedo
          ? 'It has been overwritten before, with other edits in it'
          : null;
      this.#files.set(path, {
        path,
        was: soFar ? soFar.was : found,
        becomes: version,
        entries: [
          ...(soFar?.entries ?? []),
          { turnId: share.turnId, path, ...way, isUndone: !this.isRedo, hasOverwritten },
        ],
        hasMerged: how === 'merged' || (soFar?.hasMerged ?? false),
        conflict: soFar?.conflict ?? conflict,
        doubt: soFar?.doubt ?? overwriting ?? share.doubtAbout(path),
      });
    }
    for (const { path, isMade, mode } of share.folders) {
      this.#folders.set(path, { isWanted: isMade === this.isRedo, mode });
    }
  }

  async #lookAtDisk(
    store: OpenStore,
    cwd: string,
    current: ReadonlyMap<string, Version>,
  ): Promise<void> {
    const paths = [...this.#files.keys(), ...this.#folders.keys()];
    const asked = outermostFirst(new Set(paths.flatMap(withAncestors)));
    this.#onDisk = await store.objects.host.disk.inspect(cwd, asked);
    for (const path of asked) {
      if (parentOf(path) && !this.#isFolder(parentOf(path))) this.#onDisk.delete(path);
    }
    if (!this.isRedo) this.#ignored = await store.ignored(cwd, [...this.#files.keys()]);

    const goes = (path: string): boolean => this.#files.get(path)?.becomes === null;
    const holdsFiles = (folder: string): boolean =>
      current.keys().some((path) => path.startsWith(`${folder}/`) && !goes(path));
    for (const { path, was, becomes } of this.#files.values()) {
      const inTheWay = ancestorsOf(path).find(
        (one) => this.#onDisk.has(one) && !this.#isFolder(one) && !goes(one),
      );
      if (this.#isFolder(path)) {
        if (becomes && holdsFiles(path)) {
          this.#obstacles.set(path, 'A folder with other files is in its place');
        }
      } else if (this.#onDisk.has(path) && !was) {
        this.#obstacles.set(path, 'What is there now is not stored, so it is never replaced');
      } else if (becomes && inTheWay) {
        this.#obstacles.set(path, `${inTheWay} is no longer a folder`);
      }
    }
  }

  #describe({ path, was, becomes, hasMerged, conflict, doubt }: ProposedFile): PlannedFile {
    const obstacle = this.#obstacles.get(path);
    const isDone = isSameVersion(was, becomes);
    const ignored = was && this.#ignored.has(path) ? 'Ignored by git' : null;
    const writing = conflict && was ? 'overwrite' : hasMerged ? 'merge' : 'restore';
    return {
      path,
      action: isDone ? 'none' : becomes ? writing : 'delete',
      caution: obstacle ?? (isDone ? null : (conflict ?? doubt ?? ignored)),
      isBlocked: obstacle !== undefined,
      token: sha256(JSON.stringify([path, was, becomes])),
    };
  }

  /** The folders of files that are left alone are left alone too, and a new one with all that it holds. */
  #folderSteps(steps: readonly FileStep[], leftAlone: readonly NamedFile[]): Omit<Writes, 'steps'> {
    const untouched = new Set(leftAlone.flatMap(({ path }) => withAncestors(path)));
    const toMake = new Set(
      steps.flatMap(({ path, becomes }) => (becomes ? ancestorsOf(path) : [])),
    );
    const stays = (path: string): boolean =>
      untouched.has(path) && this.#folders.get(path)?.isWanted === false;
    const foldersToRemove: FolderStep[] = [];
    for (const [path, { isWanted }] of steps.length > 0 ? this.#folders : []) {
      if (untouched.has(path) || toMake.has(path)) continue;
      if (isWanted) toMake.add(path);
      else if (this.#isFolder(path) && !ancestorsOf(path).some(stays)) {
        foldersToRemove.push({ path, mode: this.#onDisk.get(path)?.mode });
      }
    }
    const missing = [...toMake].filter((path) => !this.#isFolder(path));
    return {
      foldersToRemove,
      foldersToMake: missing.map((path) => ({ path, mode: this.#folders.get(path)?.mode })),
    };
  }

  #isFolder(path: string): boolean {
    return this.#onDisk.get(path)?.kind === 'folder';
  }
}

// What carrying change sets into a folder would do, and which of that is ticked by default. A file is
// ticked only if every change that it would lose is certainly the turn's, and none conflicts.
import type { NamedFile, PlannedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { sha256 } from '../base/sha256';
import { versionIdsOf, type ChangeSet, type Entry } from '../checkpoints/change-sets';
import { isSameVersion, type Checkpoint } from '../checkpoints/checkpoint';
import type { OpenStore } from '../checkpoints/store/open-store';
import type { UndoPlan } from '../checkpoints/unfinished-undos';
import type { RepositorySnapshot } from '../git/snapshot';
import type { HostFolder } from '../hosts/host';
import { currentVersions } from './current-versions';
import { planFile, type Direction, type FilePlan, type PlacedEntry } from './file-plan';
import { GitPlan } from './git-plan';
import { Surroundings, type WantedFolders } from './surroundings';

/** The folder that is written to, as it was captured just now. */
export interface Scene {
  readonly store: OpenStore;
  readonly folder: HostFolder;
  readonly now: Checkpoint;
  readonly repositories: () => Promise<RepositorySnapshot[]>;
}

/** One change set's share in a write. */
export interface Share {
  readonly changeSet: ChangeSet;
  /** Which of its entries are wanted, of those that can be carried in the write's direction. */
  readonly wants?: (entry: Entry) => boolean;
  /** What the change set did to git's own state is left as it is. */
  readonly isFilesOnly?: boolean;
}

/** A stored change set, or some of its entries. */
export interface Wanted extends Omit<Share, 'changeSet'> {
  readonly id: string | null;
}

export interface Selection {
  /** In the order in which they are carried. */
  readonly shares: readonly Share[];
  readonly direction: Direction;
  /** The paths that are not ticked at first, because git ignores them. */
  readonly ignored?: ReadonlySet<string>;
  /** By path, any other reason not to tick a file at first. */
  readonly warnings?: ReadonlyMap<string, string>;
}

/** What the user chose. With no `shown`, there was no list to choose from. */
export interface Ticks {
  readonly shown?: readonly string[];
  readonly skipped: readonly string[];
  readonly forced: readonly string[];
  /** A merge or the like stays under way, and its files stay as they are. */
  readonly keepsOperation?: boolean;
}

export const defaultTicks: Ticks = { skipped: [], forced: [] };

interface ProposedFile {
  /** With the entries that are certain or, if it has none, with all. */
  readonly plan: FilePlan;
  /** Set if the file has both kinds: with the uncertain entries too. */
  readonly withRest?: FilePlan;
  /** Why its uncertain entries are that. */
  readonly doubt: string | undefined;
  readonly warning: string | undefined;
  readonly isFromOperation: boolean;
  readonly renamedFrom: string | undefined;
  obstacle?: string;
}

/** One checkbox: a file, or both halves of a rename, the new path first. */
type Row = readonly [ProposedFile, ...ProposedFile[]];

export function entriesOf(
  { changeSet, wants = () => true }: Share,
  direction: Direction,
): PlacedEntry[] {
  const entries = changeSet.entries.flatMap((entry, index) =>
    entry.isUndone === (direction === 'forward') && wants(entry)
      ? { changeSetId: changeSet.id, index, entry }
      : [],
  );
  return direction === 'back' ? entries.reverse() : entries;
}

export class Proposal {
  private constructor(
    private readonly rows: readonly Row[],
    private readonly folders: WantedFolders,
    private readonly surroundings: Surroundings,
    readonly git: GitPlan,
  ) {}

  static async of(
    { store, folder, now, repositories }: Scene,
    selection: Selection,
  ): Promise<Proposal> {
    const { shares, direction } = selection;
    const placed = shares.flatMap((share) => entriesOf(share, direction));
    const entries = placed.map(({ entry }) => entry);
    const folders = new Map(
      shares.flatMap(({ changeSet }) =>
        changeSet.folders.map(({ path, isMade, mode }) => {
          return [path, { isWanted: isMade === (direction === 'forward'), mode }] as const;
        }),
      ),
    );
    const [current, held, snapshots, surroundings] = await Promise.all([
      currentVersions(store.objects, folder.cwd, now, entries),
      store.objects.sizes(versionIdsOf(entries)),
      repositories(),
      Surroundings.of(folder, [...entries.map(({ path }) => path), ...folders.keys()]),
    ]);
    const withGit = shares.flatMap(({ changeSet, isFilesOnly }) => (isFilesOnly ? [] : changeSet));
    const git = new GitPlan(withGit, snapshots, direction);

    const files = new Map<string, ProposedFile>();
    for (const [path, all] of Map.groupBy(placed, ({ entry }) => entry.path)) {
      const isLost = versionIdsOf(all.map(({ entry }) => entry)).some((id) => !held.has(id));
      const plan = (some: readonly PlacedEntry[]): Promise<FilePlan> =>
        planFile(store.objects, path, current.get(path) ?? null, isLost ? [] : some, direction);
      const file = await proposeFile(all, selection, git, plan);
      files.set(path, isLost ? { ...file, obstacle: 'Its stored version is damaged' } : file);
    }
    const goes = (path: string): boolean => files.get(path)?.plan.becomes === null;
    for (const file of files.values()) {
      file.obstacle ??= surroundings.obstacleTo(file.plan, current, goes);
    }
    return new Proposal(rowsOf(files), folders, surroundings, git);
  }

  /** Those with a caution come first. */
  get files(): PlannedFile[] {
    return this.rows
      .map(describe)
      .sort((a, b) => Number(!a.caution) - Number(!b.caution) || (a.path < b.path ? -1 : 1));
  }

  /** What the user should know about git's own state. */
  get notes(): string[] {
    return this.git.notesOn(new Set(this.rows.flat().map(({ plan }) => plan.path)));
  }

  /** A file with a caution is taken only if the user ticked it as it now is. */
  choose(ticks: Ticks): Omit<UndoPlan, 'sessionId' | 'storeId' | 'purpose'> {
    const shown = ticks.shown && new Set(ticks.shown);
    if (shown && this.rows.some(([{ plan }]) => !shown.has(plan.path))) {
      throw new Refused(
        'conflict',
        'More files have changed since the list was shown. Look at it again.',
      );
    }
    const [skipped, forced] = [new Set(ticks.skipped), new Set(ticks.forced)];
    const chosen: FilePlan[] = [];
    const leftAlone: NamedFile[] = [];
    for (const row of this.rows) {
      const { path, caution, isBlocked, token, rest, isFromOperation } = describe(row);
      const isHeldBack = isFromOperation && ticks.keepsOperation;
      const takesRest = !!rest && forced.has(rest.token);
      const isTicked = takesRest || (caution ? forced.has(token) : !skipped.has(path));
      if (isTicked && !isBlocked && !isHeldBack) {
        chosen.push(...row.map(({ plan, withRest }) => (takesRest && withRest) || plan));
      } else {
        const reason = isHeldBack
          ? `The ${this.git.operation} was not aborted`
          : (caution ?? 'Not ticked');
        leftAlone.push(...row.map(({ plan }) => ({ path: plan.path, reason })));
      }
    }

    const steps = chosen.map(({ path, was, becomes }) => ({ path, was, becomes }));
    return {
      steps,
      ...this.surroundings.folderSteps(steps, leftAlone, this.folders),
      git: this.git.steps(new Set(steps.map(({ path }) => path)), !ticks.keepsOperation),
      updates: chosen.flatMap(({ updates }) => updates),
      leftAlone: leftAlone.sort((a, b) => (a.path < b.path ? -1 : 1)),
    };
  }
}

async function proposeFile(
  all: readonly PlacedEntry[],
  { direction, ignored, warnings }: Selection,
  git: GitPlan,
  plan: (entries: readonly PlacedEntry[]) => Promise<FilePlan>,
): Promise<ProposedFile> {
  // Going forward brings back just what the user chose to take out, so nothing about it is in doubt.
  const doubtAbout = ({ changeSetId, entry }: PlacedEntry): string | undefined => {
    if (direction === 'forward') return undefined;
    if (entry.isOthers) return 'Changed by others during the turn';
    return git.doubtAbout(changeSetId, entry) ?? entry.doubt;
  };
  const certain = all.filter((placed) => !doubtAbout(placed));
  const isMixed = certain.length > 0 && certain.length < all.length;
  const main = await plan(isMixed ? certain : all);

  const entries = all.map(({ entry }) => entry);
  const hasOverwritten = direction === 'back' && entries.some((entry) => entry.hasOverwritten);
  const isIgnored = ignored?.has(main.path) && (main.was !== null || direction === 'forward');
  const overwritten = hasOverwritten
    ? 'It has been overwritten before, with other edits in it'
    : undefined;
  return {
    plan: main,
    withRest: isMixed ? await plan(all) : undefined,
    doubt: all.map(doubtAbout).find(Boolean),
    warning: overwritten ?? (isIgnored ? 'Ignored by git' : warnings?.get(main.path)),
    isFromOperation: all.some(
      ({ changeSetId, entry }) => entry.isFromOperation && git.canAbort(changeSetId),
    ),
    renamedFrom: entries.find(({ renamedFrom }) => renamedFrom)?.renamedFrom,
  };
}

function rowsOf(files: ReadonlyMap<string, ProposedFile>): Row[] {
  const rows = new Map([...files].map(([path, file]): [string, Row] => [path, [file]]));
  for (const [path, file] of files) {
    const source = file.renamedFrom !== undefined && files.get(file.renamedFrom);
    if (!source || rows.get(path)?.length !== 1 || rows.get(source.plan.path)?.length !== 1) {
      continue;
    }
    // Once either half conflicts, the user decides about each by itself.
    const isPlain = [file, source].every(
      (one) => !one.plan.conflict && !one.obstacle && !one.withRest,
    );
    if (!isPlain) continue;
    rows.set(path, [file, source]);
    rows.delete(source.plan.path);
  }
  return [...rows.values()];
}

function describe(row: Row): PlannedFile {
  const [{ plan, withRest, doubt, obstacle }, source] = row;
  const plans = row.map((file) => file.plan);
  const action = source && actionOf(plan) !== 'none' ? 'rename' : actionOf(source?.plan ?? plan);
  const uncertain = row.find((file) => file.doubt && !file.withRest)?.doubt;
  const warning = row.find((file) => file.warning)?.warning;
  const risk = obstacle ?? (action === 'none' ? undefined : (plan.conflict ?? warning));
  const hasRest = withRest && doubt && !obstacle && !withRest.conflict;
  return {
    path: plan.path,
    oldPath: source?.plan.path,
    action,
    caution: risk ?? (action === 'none' ? null : (uncertain ?? null)),
    isBlocked: obstacle !== undefined,
    token: tokenOf(plans),
    // A group's tick never overwrites anything, so a file with a risk of its own stands outside it.
    group: risk || action === 'none' ? undefined : uncertain,
    rest: hasRest
      ? { group: doubt, action: actionOf(withRest), token: tokenOf([withRest, plan]) }
      : undefined,
    isFromOperation: row.some((file) => file.isFromOperation),
  };
}

function actionOf({ was, becomes, conflict, hasMerged }: FilePlan): PlannedFile['action'] {
  if (isSameVersion(was, becomes)) return 'none';
  if (!becomes) return 'delete';
  return conflict && was ? 'overwrite' : hasMerged ? 'merge' : 'restore';
}

function tokenOf(plans: readonly FilePlan[]): string {
  return sha256(JSON.stringify(plans.map(({ path, was, becomes }) => [path, was, becomes])));
}

export function tickedIn({ shown, skipped, forced, keepsOperation }: Payload<'applyUndo'>): Ticks {
  if (skipped === 'all') throw new Refused('invalid', 'No file is ticked.');
  return { shown, skipped, forced, keepsOperation };
}

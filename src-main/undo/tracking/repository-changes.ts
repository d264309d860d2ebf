// Works out what a turn did to git's state (HEAD, index, stash), and which file changes git itself made.
import { isDeepStrictEqual } from 'node:util';
import type { IndexChange, RepositoryChange } from '../../checkpoints/change-sets';
import { fieldsOf, git, GitError } from '../../git/git';
import { folderAt, inFolder, type RepositorySnapshot } from '../../git/snapshot';
import type { HostFolder } from '../../hosts/host';
import { doubts } from './attribution';
import type { AttributedChange } from './change-set-entries';

const runsGit = /\b(git|gh)\b/;
const mayBeginOperation = /\bgit\b.*\b(merge|rebase|cherry-pick|revert|pull|am)\b/s;
const mayApplyStash = /\bgit\b.*\bstash\b.*\b(apply|pop)\b/s;

interface TurnWork {
  readonly steps: readonly AttributedChange[];
  readonly commands: readonly string[];
}

/** One repository's state before and after a turn. */
interface Ends {
  readonly folder: HostFolder;
  readonly before: RepositorySnapshot;
  readonly after: RepositorySnapshot;
}

/** Compares each repository before and after a turn, and reattributes the files that git wrote. */
export async function withGitState(
  outer: HostFolder,
  { steps, commands }: TurnWork,
  opening: readonly RepositorySnapshot[],
  closing: readonly RepositorySnapshot[],
): Promise<{ steps: readonly AttributedChange[]; repositories: RepositoryChange[] }> {
  const repositories: RepositoryChange[] = [];
  for (const after of closing) {
    const before = opening.find(({ place }) => place === after.place);
    if (!before) continue;
    const ends = { folder: folderAt(outer, after.place), before, after };
    const applied = await appliedStashes(ends, { steps, commands });
    if (isDeepStrictEqual(before, after) && applied.length === 0) continue;

    const index = indexChanges(before, after);
    const { operation, brought } = (await ownOperation(ends, { steps, commands }, index)) ?? {};
    const doubtAbout = await doubtsFromGit(ends);
    steps = steps.map((step) => {
      if (brought?.has(step)) return { ...step, doubt: undefined, isFromOperation: true };
      const doubt = mayBeByGit(step) && doubtAbout(step.path);
      return doubt ? { ...step, doubt } : step;
    });
    const { place, prefix, head } = after;
    repositories.push({
      ...{ place, prefix, head, index },
      hasHeadMoved: head !== before.head,
      hasStashed: after.stash.some((id) => !before.stash.includes(id)),
      ...(applied.length > 0 && { applied }),
      ...(operation && { operation }),
    });
  }
  return { steps, repositories };
}

/** False for what others wrote, and for what the turn wrote by an edit or by a command that is not git. */
function mayBeByGit({ isOthers, isNamedByEdit, command }: AttributedChange): boolean {
  return !isOthers && !isNamedByEdit && !(command?.namesFile && !runsGit.test(command.text));
}

/** Returns a function that gives the reason, if any, to leave a file that git wrote unticked in Undo. */
async function doubtsFromGit(ends: Ends): Promise<(path: string) => string | undefined> {
  const { folder, before, after } = ends;
  const dropped = before.stash.filter((id) => !after.stash.includes(id));
  const unstashed = placedIn(after, await stashedPaths(folder, dropped));
  const followed = placedIn(after, await followedPaths(folder, before, after));
  return (path) =>
    unstashed.has(path) ? doubts.fromStash : followed.has(path) ? doubts.followedHead : undefined;
}

/** Finds the git operation, such as a merge, that the turn left unfinished, and the changes it made. */
async function ownOperation(
  { folder, before, after }: Ends,
  { steps, commands }: TurnWork,
  index: readonly IndexChange[],
): Promise<{ operation: RepositoryChange['operation']; brought: Set<AttributedChange> } | null> {
  const { operation, head } = after;
  if (!operation || operation.name === before.operation?.name) return null;
  const { start, autostash } = operation;
  const paths = [
    ...index.map(({ path }) => path),
    ...(start && head ? await pathsBetween(folder, start.commit, head) : []),
    ...(await stashedPaths(folder, autostash ? [autostash] : [])),
  ];
  const inside = placedIn(after, paths);
  const related = steps.filter(({ path }) => inside.has(path));

  // Only the first write counts, because a later write may be the user starting to resolve the conflicts.
  const byBeginning = related.filter(({ command }) => mayBeginOperation.test(command?.text ?? ''));
  const firsts = new Map(byBeginning.toReversed().map((step) => [step.path, step]));
  const certain = related.filter(({ isOthers, doubt }) => !isOthers && !doubt);
  const brought = new Set([...certain, ...firsts.values()]);

  // Undo must not abort an operation that the user started in their own terminal. If no changed file shows
  // who started it, as after an empty cherry-pick or a crash, the turn's commands decide.
  const isByOthers = related.length > 0 && related.every(({ isOthers }) => isOthers);
  const isOwn =
    brought.values().some(({ command }) => command) ||
    (!isByOthers && commands.some((command) => mayBeginOperation.test(command)));
  const reachesOutside = paths.some((path) => inFolder(after, path) === null);
  return isOwn ? { operation: { ...operation, reachesOutside }, brought } : null;
}

/** Finds the stashes that the turn applied. If one is dropped later, its files become the only copy. */
async function appliedStashes({ folder, before, after }: Ends, { steps, commands }: TurnWork) {
  if (!commands.some((command) => mayApplyStash.test(command))) return [];
  const written = new Set(steps.filter(mayBeByGit).map(({ path }) => path));
  const applied = [];
  for (const id of before.stash.filter((one) => after.stash.includes(one))) {
    const paths = placedIn(after, await stashedPaths(folder, [id])).intersection(written);
    if (paths.size > 0) applied.push({ id, paths: [...paths] });
  }
  return applied;
}

function placedIn(repository: RepositorySnapshot, paths: readonly string[]): Set<string> {
  return new Set(paths.flatMap((path) => inFolder(repository, path) ?? []));
}

function indexChanges(before: RepositorySnapshot, after: RepositorySnapshot): IndexChange[] {
  const [was, is] = [before, after].map(
    ({ staged }) => new Map(staged.map(({ path, entries }) => [path, entries])),
  );
  // If HEAD has moved, a file that is no longer staged has been committed, and Undo does not reverse commits.
  const hasMoved = before.head !== (after.operation?.start?.commit ?? after.head);
  const paths = [...(is?.keys() ?? []), ...((!hasMoved && was?.keys()) || [])];
  return [...new Set(paths)]
    .map((path) => ({ path, before: was?.get(path) ?? null, after: is?.get(path) ?? null }))
    .filter((change) => !isDeepStrictEqual(change.before, change.after));
}

/** Lists the files that git rewrote when HEAD moved, as in a pull. A commit rewrites no files. */
async function followedPaths(
  folder: HostFolder,
  before: RepositorySnapshot,
  after: RepositorySnapshot,
): Promise<string[]> {
  if (!after.head || before.head === after.head) return [];
  const count = Math.max(after.headMoves - before.headMoves, 0);
  const args = ['log', '--walk-reflogs', '--no-show-signature', '-z', '--format=%H %gs'];
  const reflog = fieldsOf(await git(folder, [...args, `-${count + 1}`, 'HEAD', '--'])).map(
    (record) => ({ id: record.split(' ', 1)[0] ?? '', isCommit: /^\w+ commit\b/.test(record) }),
  );
  // The reflog may be switched off, or have been trimmed during the turn.
  const isComplete = count > 0 && (reflog[count]?.id ?? null) === before.head;
  const moves = isComplete
    ? reflog.slice(0, count).reverse()
    : [{ id: after.head, isCommit: false }];

  const paths: string[][] = [];
  let from = before.head;
  for (const [at, { id, isCommit }] of moves.entries()) {
    if (!isCommit && moves[at + 1]?.isCommit === false) continue;
    if (!isCommit) paths.push(await pathsBetween(folder, from, id));
    from = id;
  }
  return paths.flat();
}

/** A stash's third parent, if it has one, holds its untracked files. */
async function stashedPaths(folder: HostFolder, stashes: readonly string[]): Promise<string[]> {
  const paths: string[][] = [];
  for (const id of stashes) {
    paths.push(
      await pathsBetween(folder, `${id}^1`, id),
      await pathsBetween(folder, null, `${id}^3`),
    );
  }
  return paths.flat();
}

/** Lists the paths that differ between two commits, or nothing if either commit is missing. */
async function pathsBetween(
  folder: HostFolder,
  from: string | null,
  to: string,
): Promise<string[]> {
  const args = from
    ? ['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to, '--', ':/']
    : ['ls-tree', '-r', '-z', '--name-only', '--full-tree', to];
  try {
    return fieldsOf(await git(folder, args));
  } catch (error) {
    if (error instanceof GitError) return [];
    throw error;
  }
}

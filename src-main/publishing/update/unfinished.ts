import type { UnfinishedLanding } from '#contract/landing';
import { sha256 } from '../../base/sha256';
import type { Checkout } from '../../git/branch';
import { fieldsOf, git } from '../../git/git';
import { isAncestor } from '../../git/history';
import { resolved } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import type { BranchMove } from '../../runtimes/shell/script';
import { topOf } from '../repository-top';
import { conflictedFiles } from './conflicted-files';

/** Describes a merge or rebase that is under way in the folder, or else a `move` that was cut short. */
export async function readUnfinished(
  folder: HostFolder,
  checkout: Checkout,
  move: BranchMove | undefined,
): Promise<UnfinishedLanding | null> {
  const { operation, head } = checkout;
  if (operation?.name !== 'merge' && operation?.name !== 'rebase') {
    const isCutShort = !operation && move && (await resolved(folder, move.ref)) === move.from;
    return isCutShort
      ? {
          kind: move.kind,
          isCutShort,
          unresolved: [],
          edited: [],
          token: sha256(JSON.stringify(move)),
        }
      : null;
  }

  const top = topOf(folder, checkout);
  const files = await conflictedFiles(top);
  const unresolved = files.flatMap(({ path, state }) => (state === 'resolved' ? [] : path));
  // `git rebase --abort` resets every tracked file, and `git merge --abort` only those that the merge wrote.
  const unstaged = operation.name === 'rebase' ? await differingPaths(top) : [];
  // Either abort discards staged edits. AUTO_MERGE is the tree that git's own merge produced.
  const staged = await differingPaths(
    top,
    '--cached',
    (await resolved(top, 'AUTO_MERGE')) ?? 'HEAD',
  );
  const edited = [...new Set([...files.map(({ path }) => path), ...unstaged, ...staged])].filter(
    (path) => !unresolved.includes(path),
  );
  const isCutShort = move?.kind === 'update' && files.length === 0;
  return {
    kind: 'update',
    isCutShort,
    restarts: isCutShort && operation.name === 'rebase',
    unresolved,
    edited,
    token: sha256(JSON.stringify([operation.id, head, edited])),
  };
}

/** With no `selection`, these are the files that have unstaged changes. */
export async function differingPaths(top: HostFolder, ...selection: string[]): Promise<string[]> {
  const args = ['diff', '-z', '--name-only', '--no-renames', '--ignore-submodules'];
  return fieldsOf(await git(top, [...args, ...selection, '--']));
}

/** Whether git was killed after making the merge commit, but before removing MERGE_HEAD. */
export async function isMergeCommitted(
  folder: HostFolder,
  { operation, head }: Checkout,
): Promise<boolean> {
  return operation?.name === 'merge' && !!head && isAncestor(folder, 'MERGE_HEAD', head);
}

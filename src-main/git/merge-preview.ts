// Works out what a merge would give, without a checkout.
import type { HostFolder } from '../hosts/host';
import { fieldsOf, firstLineOf, git } from './git';
import { mergeBase } from './history';

export interface MergePreview {
  /** The merged tree, with conflict markers in the files that conflict. Null if git cannot make one. */
  readonly tree: string | null;
  readonly conflicts: readonly string[];
}

const anyAuthor = {
  GIT_AUTHOR_NAME: 'Holdfast',
  GIT_AUTHOR_EMAIL: 'holdfast@localhost',
  GIT_AUTHOR_DATE: '@0 +0000',
  GIT_COMMITTER_NAME: 'Holdfast',
  GIT_COMMITTER_EMAIL: 'holdfast@localhost',
  GIT_COMMITTER_DATE: '@0 +0000',
};

export async function previewMerge(
  folder: HostFolder,
  ours: string,
  theirs: string,
): Promise<MergePreview> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const [tree, ...conflicts] = fieldsOf(await git(folder, args, { accepts: () => true }));
  if (tree) return { tree, conflicts: [...new Set(conflicts)] };

  // `--write-tree` came in git 2.38. The older form prints a diff for each file that both sides changed.
  const base = await mergeBase(folder, ours, theirs);
  const older =
    base && (await git(folder, ['merge-tree', base, ours, theirs], { accepts: () => true }));
  const clashes = String(older ? older.output : '')
    .split(/^(?=[a-z])/m)
    .filter((file) => /^\+<{7} \.our$/m.test(file) || hasEditAgainstDeletion(file));
  return {
    tree: null,
    conflicts: clashes.flatMap((file) => /^ {2}\w+ +\d+ \w+ (.+)$/m.exec(file)?.[1] ?? []),
  };
}

function hasEditAgainstDeletion(file: string): boolean {
  const [, base, kept] =
    /^removed in \w+\n {2}base +\d+ (\w+) .*\n {2}\w+ +\d+ (\w+)/.exec(file) ?? [];
  return base !== kept;
}

/** Whether one commit of `base` makes the same change as all the commits of `head` together. */
export async function isSquashedInto(
  folder: HostFolder,
  head: string,
  base: string,
): Promise<boolean> {
  const fork = await mergeBase(folder, head, base);
  if (!fork || fork === base) return false;
  const args = ['commit-tree', `${head}^{tree}`, '-p', fork, '-m', 'Squashed'];
  const squashed = firstLineOf(await git(folder, args, { env: anyAuthor }));
  return firstLineOf(
    await git(folder, ['cherry', base, squashed], { accepts: () => true }),
  ).startsWith('-');
}

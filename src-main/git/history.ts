// Git queries about commits and their ancestry.
import type { CommitSummary } from '#contract/landing';
import type { HostFolder } from '../hosts/host';
import { fieldsOf, firstLineOf, git } from './git';

/** False also if the repository lacks either commit. */
export async function isAncestor(
  folder: HostFolder,
  older: string,
  newer: string,
): Promise<boolean> {
  const args = ['merge-base', '--is-ancestor', older, newer];
  return older === newer || (await git(folder, args, { accepts: () => true })).code === 0;
}

/** The newest commit that `one` shares with any of the others. Null for unrelated histories. */
export async function mergeBase(
  folder: HostFolder,
  one: string,
  ...others: string[]
): Promise<string | null> {
  return (
    firstLineOf(
      await git(folder, ['merge-base', one, ...others], { accepts: (code) => code === 1 }),
    ) || null
  );
}

export async function countCommits(
  folder: HostFolder,
  tip: string,
  without: readonly string[],
): Promise<number> {
  return Number(
    firstLineOf(await git(folder, ['rev-list', '--count', tip, '--not', ...without, '--'])),
  );
}

/** Lists the newest commit first. */
export async function listCommits(
  folder: HostFolder,
  ...selection: string[]
): Promise<CommitSummary[]> {
  const args = ['log', '--no-show-signature', '-z', '--format=%H%n%an%n%s', ...selection];
  return fieldsOf(await git(folder, args)).map((record) => {
    const [id = '', author = '', subject = ''] = record.split('\n');
    return { id, author, subject };
  });
}

/** Lists the full messages, newest first, without those of merges. */
export async function listMessages(folder: HostFolder, ...selection: string[]): Promise<string[]> {
  const args = [
    'log',
    '--no-show-signature',
    '--no-merges',
    '-z',
    '--format=%B',
    ...selection,
    '--',
  ];
  return fieldsOf(await git(folder, args)).map((message) => message.trim());
}

/** The paths that differ between two commits or trees, from the repository's root. */
export async function changedPaths(
  folder: HostFolder,
  from: string,
  to: string,
): Promise<string[]> {
  return fieldsOf(
    await git(folder, [
      'diff-tree',
      '-r',
      '-z',
      '--name-only',
      '--no-renames',
      from,
      to,
      '--',
      ':/',
    ]),
  );
}

/** The paths that any commit of a range adds, from the repository's root. */
export async function pathsAddedIn(folder: HostFolder, range: string): Promise<string[]> {
  const args = ['log', '--no-show-signature', '-z', '--format=', '--name-only', '--no-renames'];
  return fieldsOf(await git(folder, [...args, '--diff-filter=A', range, '--']));
}

/** Whether a branch has ever pointed at a commit or at one of its descendants, by the branch's reflog. */
export async function hasEverHeld(
  folder: HostFolder,
  branch: string,
  commit: string,
): Promise<boolean> {
  const args = ['rev-list', '--walk-reflogs', `refs/heads/${branch}`, '--'];
  const held =
    String((await git(folder, args, { accepts: () => true })).output).match(/\w+/g) ?? [];
  const input = [commit, ...held.map((id) => `^${id}`), ''].join('\n');
  return firstLineOf(await git(folder, ['rev-list', '--max-count=1', '--stdin'], { input })) === '';
}

export interface BranchStart {
  readonly commit: string;
  /** In seconds since 1970. */
  readonly at: number;
}

/**
 * The oldest entry of a branch's reflog, which distinguishes the branch from an earlier branch of
 * the same name.
 */
export async function readBranchStart(
  folder: HostFolder,
  branch: string,
): Promise<BranchStart | null> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd'];
  const { output } = await git(folder, [...args, `refs/heads/${branch}`, '--'], {
    accepts: () => true,
  });
  const [, commit, at] =
    /^(\w+) .*\{(\d+)\}$/.exec(String(output).trimEnd().split('\n').at(-1) ?? '') ?? [];
  return commit ? { commit, at: Number(at) } : null;
}

/** Null if the setting is not set. */
export async function readSetting(
  folder: HostFolder,
  key: string,
  type = 'bool-or-str',
): Promise<string | null> {
  return (
    firstLineOf(
      await git(folder, ['config', `--type=${type}`, '--get', key], { accepts: () => true }),
    ) || null
  );
}

import { pathRulesOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';
import { currentBranch } from './branch';
import { entriesIn, fieldsOf, firstLineOf, git, GitError, type GitOptions } from './git';

/** The repository from which a project's worktrees are created. */
export interface SourceRepository {
  readonly top: HostFolder;
  /** The project's path relative to the repository's root. */
  readonly subfolder: string;
  /** The git directory that all its worktrees share. */
  readonly common: string;
  /** Null before the first commit. */
  readonly head: string | null;
  readonly branch: string | null;
}

export interface Branch {
  readonly name: string;
  readonly commit: string;
  readonly isRemote: boolean;
  /** The folder in which the branch is checked out, or '' if there is none. */
  readonly heldBy: string;
}

/** Returns null if the project is not in a git repository. */
export async function readSource(project: HostFolder): Promise<SourceRepository | null> {
  const args = ['rev-parse', '--show-toplevel', '--show-prefix', '--git-common-dir'];
  const [{ code, output, errors }, branch] = await Promise.all([
    git(project, [...args, '--verify', '-q', 'HEAD'], { accepts: () => true }),
    currentBranch(project),
  ]);
  if (errors.includes('not a git repository')) return null;
  const [top, prefix = '', common, head] = String(output).split('\n');
  if (!top || !common || (code !== 0 && code !== 1)) throw new GitError(errors.trim());
  const system = pathRulesOf(project.cwd);
  return {
    top: { host: project.host, cwd: top },
    subfolder: prefix.replace(/\/$/, ''),
    common: system.resolve(project.cwd, common),
    head: head || null,
    branch,
  };
}

/** Lists local and remote branches, most recent first. A remote branch's name lacks the remote's prefix. */
export async function readBranches(folder: HostFolder, containing?: string): Promise<Branch[]> {
  const filter = containing ? ['--contains', containing] : [];
  const format = '--format=%(refname) %(objectname) %(worktreepath)%00';
  const args = [
    'for-each-ref',
    format,
    '--sort=-committerdate',
    ...filter,
    'refs/heads',
    'refs/remotes',
  ];
  return fieldsOf(await git(folder, args)).map((record) => {
    const [ref = '', commit = '', ...path] = record.trimStart().split(' ');
    const name = ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
    return { name, commit, isRemote: ref.startsWith('refs/remotes/'), heldBy: path.join(' ') };
  });
}

/** Resolves a revision to an object id. Returns null if the revision does not exist. */
export async function resolved(
  folder: HostFolder,
  revision: string,
  env?: GitOptions['env'],
): Promise<string | null> {
  const args = ['rev-parse', '--verify', '-q', '--end-of-options', revision];
  return firstLineOf(await git(folder, args, { env, accepts: (code) => code === 1 })) || null;
}

/** Adds a worktree to the repository and creates its folder, without checking out any files. */
export async function register(
  { top }: SourceRepository,
  root: string,
  at: { readonly branch: string | null; readonly head: string },
): Promise<void> {
  const target = at.branch ? ['--', root, at.branch] : ['--detach', '--', root, at.head];
  await git(top, ['worktree', 'add', '--quiet', '--no-checkout', ...target]);
}

/** Removes a worktree from the repository's list, but only if the worktree's folder is already gone. */
export async function unregister({ top }: SourceRepository, root: string): Promise<void> {
  // If the folder exists, `git worktree remove` would delete it with everything inside.
  if (await top.host.disk.kindOf(root)) return;
  // The second `--force` overrides the lock that is left if git is killed during `git worktree add`.
  await git(top, ['worktree', 'remove', '--force', '--force', '--', root], { accepts: () => true });
}

/** The git directory that a worktree's `.git` file names. Null if there is no such file. */
export async function gitDirectoryOf({ host, cwd }: HostFolder): Promise<string | null> {
  const system = pathRulesOf(cwd);
  const link = await host.disk.read(cwd, '.git', 10_000);
  const named = /^gitdir: (.+?)\s*$/s.exec(String(link?.bytes))?.[1];
  return named ? system.resolve(cwd, named) : null;
}

/** The paths at which the index has a submodule. */
export async function submodulesOf(folder: HostFolder): Promise<string[]> {
  const entries = entriesIn(await git(folder, ['ls-files', '--stage', '-z']));
  return entries.flatMap(({ path, columns: [mode] }) => (mode === '160000' ? path : []));
}

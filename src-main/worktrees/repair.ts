// Checks and repairs the link between a worktree's folder and its repository.
import { RemediableError } from '#contract/operation';
import { lastNameOf } from '../base/path-rules';
import { git } from '../git/git';
import { gitDirectoryOf, register, unregister, type SourceRepository } from '../git/worktrees';
import type { HostFolder } from '../hosts/host';
import type { WorktreeLocation, Worktree, Worktrees } from '../sessions/worktree-records';
import { claimBranch, lastKnownHead } from './create/branches';
import { shareFilterKeys } from './create/hooks-and-filter-keys';
import { sourceOf } from './source-repository';
import type { WorktreeParts } from './worktree-parts';

/** The name of a file in a worktree's git directory. The file holds Holdfast's id for the worktree. */
const mark = 'holdfast';

/** Marks a worktree that was just registered as Holdfast's own. */
export async function markAsOwn(worktrees: Worktrees, id: string, root: HostFolder): Promise<void> {
  const directory = await gitDirectoryOf(root);
  if (!directory) throw new Error(`Git did not make a worktree at ${root.cwd}.`);
  await root.host.disk.put(directory, mark, { bytes: Buffer.from(id), mode: 0o644 });
  worktrees.update(id, { gitName: lastNameOf(directory) });
}

/** A worktree's git directory, if the repository still has the one that Holdfast made. */
export async function ownGitDirectory(
  { top, common }: SourceRepository,
  { id, gitName }: Worktree,
): Promise<string | null> {
  const directory = `${common}/worktrees/${gitName}`;
  return String(await top.host.disk.readFile(`${directory}/${mark}`, 100)) === id
    ? directory
    : null;
}

async function isLinked(root: HostFolder): Promise<boolean> {
  const directory = (await gitDirectoryOf(root)) ?? `${root.cwd}/.git`;
  return (await root.host.disk.kindOf(directory)) === 'folder';
}

/** Repairs the link if the project has moved. If git still fails there, throws and offers a remedy. */
export async function checkLink(
  { workspaces }: WorktreeParts,
  worktree: Worktree,
  root: HostFolder,
): Promise<void> {
  if (await isLinked(root)) return;
  const { top } = await sourceOf(workspaces, worktree);
  await git(top, ['worktree', 'repair'], { accepts: () => true });
  if (await isLinked(root)) return;
  throw new RemediableError(
    `The repository at ${top.cwd} does not know this worktree. It may have been pruned, or cloned anew. The files at ${root.cwd} are untouched.`,
    { kind: 'worktree', way: 'relink' },
  );
}

/**
 * Registers a folder as a worktree again, without changing its files. Git only adds a worktree in an empty
 * folder, so a temporary worktree is created and its `.git` file is moved over.
 */
export async function relink(
  { worktrees, workspaces }: WorktreeParts,
  worktree: Worktree,
  { root }: WorktreeLocation,
): Promise<void> {
  const source = await sourceOf(workspaces, worktree);
  const { host } = source.top;
  if (await isLinked({ host, cwd: root })) return;

  const spare = `${root}.relinking`;
  await host.disk.removeTree(spare);
  await unregister(source, spare);
  const head = await lastKnownHead(source, worktree);
  const { branch } = await claimBranch(worktrees, worktree.id, source, head);
  await register(source, spare, { branch, head });
  await markAsOwn(worktrees, worktree.id, { host, cwd: spare });
  await shareFilterKeys(source, { host, cwd: spare });
  await git({ host, cwd: spare }, ['read-tree', 'HEAD']);
  await host.disk.rename(`${spare}/.git`, `${root}/.git`);
  await host.disk.removeTree(spare);
  await git(source.top, ['worktree', 'repair', root]);
}

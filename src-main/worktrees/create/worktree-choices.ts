// Chooses a new worktree's folder and ports, and the uncommitted work to copy. Nothing here writes to disk.
import { RemediableError } from '#contract/operation';
import { fieldsOf, git } from '../../git/git';
import { uncommittedPaths } from '../../git/working-changes';
import type { SourceRepository } from '../../git/worktrees';
import type { Worktree, WorktreeLocation, Worktrees } from '../../sessions/worktree-records';
import type { WorkspaceStore } from '../../workspaces/workspace-store';
import { worktreesFolder } from '../source-repository';
import { slugOf } from './branch-names';

/** Each worktree reserves ten ports. All of them are below the ephemeral ports that systems assign. */
const ports = { first: 20_000, each: 10, blocks: 1200 };

/** Like `git switch`, refuses if a file with uncommitted changes differs between the two commits. */
export async function uncommittedToCopy(
  { top }: SourceRepository,
  head: string,
): Promise<string[]> {
  const paths = await uncommittedPaths(top);
  const args = ['diff-tree', '-r', '-z', '--name-only', 'HEAD', head];
  const [clash] = new Set(fieldsOf(await git(top, args))).intersection(new Set(paths));
  if (!clash) return paths;
  throw unsuitable(
    `Your uncommitted work cannot be copied to the worktree: ${clash} is different on the branch that you chose.`,
  );
}

export async function chooseLocation(
  workspaces: WorkspaceStore,
  { top, subfolder }: SourceRepository,
  { id, title, workspaceId }: Worktree,
): Promise<WorktreeLocation> {
  const words = `${workspaces.get(workspaceId).name} ${title}`;
  // Many build tools fail on paths with spaces or non-ASCII characters.
  const name = slugOf(words.normalize('NFD').replace(/[^ -~]/g, ''));
  const root = `${await worktreesFolder(top.host)}/${name}-${id.slice(0, 6)}`;
  return { hostId: top.host.id, root, subfolder };
}

/** A restored worktree gets the same ports again, unless another worktree has taken them meanwhile. */
export function choosePort(worktrees: Worktrees, { id, number }: Worktree): number {
  const others = worktrees.all().filter((one) => one.id !== id && one.state !== 'absent');
  const portAt = (block: number): number => ports.first + (block % ports.blocks) * ports.each;
  const blocks = Array.from({ length: others.length + 1 }, (_, step) => number + step);
  return blocks.map(portAt).find((port) => others.every((one) => one.port !== port)) ?? ports.first;
}

export function unsuitable(message: string): Error {
  return new RemediableError(message, { kind: 'worktree', way: 'start-plainly' });
}

import { Refused } from '#contract/reply';
import { specialModes, type FileSide, type ReviewedFile } from '#contract/review';
import type { Checkout } from '../../git/branch';
import type { RawSide } from '../../git/diff-output';
import { firstLineOf, git } from '../../git/git';
import { workingChanges } from '../../git/working-changes';
import type { Facts } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';

export function noRepository(): Refused {
  return new Refused('not_found', 'This folder is not in a git repository.');
}

/** The commit that a scope's files are compared with. Null before the first one. */
export async function commitBehind(
  folder: HostFolder,
  { head, baseRef, state }: Checkout,
  scope: 'uncommitted' | 'branch',
): Promise<string | null> {
  if (scope === 'uncommitted') return head;
  if (!head) throw new Refused('not_found', 'This repository has no commit yet.');
  if (!baseRef) {
    throw new Refused('not_found', 'There is no other branch to compare this one with.');
  }
  const found = await git(folder, ['merge-base', baseRef, head], { accepts: (code) => code === 1 });
  if (found.code === 0) return firstLineOf(found);
  throw new Refused('not_found', `This branch has no commit in common with ${state.base}.`);
}

/** What differs between a commit and the files as they are now. */
export async function changesSince(
  folder: HostFolder,
  checkout: Checkout,
  commit: string | null,
): Promise<ReviewedFile[]> {
  const changes = await workingChanges(folder, checkout, commit);
  const paths = changes.flatMap(({ path, after }) => (after ? path : []));
  const onDisk = await folder.host.disk.inspect(folder.cwd, paths);

  return changes.map(({ path, oldPath, before, after, lines }) => {
    const facts = onDisk.get(path);
    return {
      path,
      oldPath,
      before: before && sideOf(before),
      after: after && { ...sideOf(after), ...(facts && { id: stampOf(facts) }) },
      added: lines?.added ?? null,
      removed: lines?.removed ?? null,
    };
  });
}

/** Stands for a file's content without reading it. */
export function stampOf({ size, modifiedAt }: Facts): string {
  return `${size}:${Math.abs(modifiedAt)}`;
}

function sideOf({ id, mode }: RawSide): FileSide {
  const bits = parseInt(mode, 8);
  const isSpecial = bits === specialModes.link || bits === specialModes.submodule;
  return { id, mode: isSpecial ? bits : bits & 0o777 };
}

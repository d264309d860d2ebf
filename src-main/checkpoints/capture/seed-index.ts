import { fieldsOf, firstLineOf, git } from '../../git/git';
import { findRepository } from '../../git/repository';
import type { HostFolder } from '../../hosts/host';
import { emptyTree } from '../checkpoint';
import type { CheckpointLimits } from '../limits';
import type { ObjectStore } from '../store/object-store';
import { indexPathOf } from './store-index';

const indexBytes = 512 * 1024 * 1024;

/**
 * Speeds up a new worktree's first capture, which would otherwise read every file. The commit's objects are
 * copied into the store while git checks the files out, and the worktree's index is copied afterwards.
 * Nothing else may change the worktree's files until this function returns.
 */
export async function seed(
  objects: ObjectStore,
  limits: CheckpointLimits,
  root: HostFolder,
  checkedOut: Promise<unknown>,
): Promise<void> {
  const { host } = root;
  const repository = await findRepository(root);
  const hasIndex = await host.disk.kindOf(`${objects.path}/${indexPathOf(root.cwd)}`);
  if (hasIndex || repository?.head?.length !== emptyTree.length) return;
  await objects.prepare();

  const listing = String((await git(root, ['ls-tree', '-r', '--long', 'HEAD'])).output);
  const sizes = listing.match(/\d+(?=\t)/g) ?? [];
  const bytes = sizes.reduce((sum, size) => sum + Number(size), 0);
  const hasRoom = (await host.disk.freeBytes(objects.path)) > limits.leastFreeBytes + 2 * bytes;
  if (!hasRoom || sizes.length > limits.folderFiles || bytes > limits.folderBytes) return;
  const tree = firstLineOf(await git(root, ['rev-parse', 'HEAD^{tree}']));
  await objects.copyFrom(repository.objects, [tree]);

  await checkedOut;
  const index =
    (await isAsCommitted(root)) && (await host.disk.readFile(repository.index, indexBytes));
  if (index) {
    await host.disk.put(objects.path, indexPathOf(root.cwd), { bytes: index, mode: 0o600 });
  }
}

/** Whether the checkout wrote every file exactly as committed, with an index that is not split or sparse. */
async function isAsCommitted(root: HostFolder): Promise<boolean> {
  const plain = '!filter !ident !working-tree-encoding !crlf';
  const unconverted = ['!eol', 'eol=lf'].map((eol) => `:(exclude,attr:${plain} ${eol})`);
  const keys = String.raw`^core\.(autocrlf|eol|sparsecheckout|splitindex|ignorestat)$`;
  const [converted, config] = await Promise.all([
    git(root, ['ls-files', '-z', '--', '.', ...unconverted], { maxBytes: 1 }),
    git(root, ['config', '-z', '--get-regexp', keys], { accepts: (code) => code === 1 }),
  ]);
  const isHarmless = (entry: string): boolean => /\n(false|input|lf)$/.test(entry);
  // Git for Windows converts line endings by default, even when the config does not say so.
  const isWindows = root.host.isLocal && process.platform === 'win32';
  return !isWindows && converted.output.length === 0 && fieldsOf(config).every(isHarmless);
}

// Distinguishes the files that git wrote during an unfinished Update or Merge from files that
// someone has edited since.
import { entriesIn, git } from '../git/git';
import { changedPaths } from '../git/history';
import { findRepository } from '../git/repository';
import { readOperation } from '../git/snapshot';
import { uncommittedPaths } from '../git/working-changes';
import type { HostFolder } from '../hosts/host';
import type { BranchMove } from '../runtimes/shell/script';

/** A write that a kill or a full disk cuts short ends at a multiple of this size. */
const blockBytes = 4096;

/** Git exits with this code when it gives up at once, and with 1 when it stops in good order. */
const fatalExitCode = 128;

interface Failure {
  readonly code: number | null;
  /** The operation that was stopped in good order before git ran, such as a rebase at a conflict. */
  readonly stoppedAt: string | null | undefined;
}

/**
 * Whether a git that failed left its work half done. That happens when the disk fills up or Git LFS is
 * offline. A merge then records no operation in progress. A rebase does, but continuing it would drop the
 * commit that it was replaying.
 */
export async function isLeftHalfDone(
  host: HostFolder['host'],
  { checkout, from, tree }: BranchMove,
  { code, stoppedAt }: Failure,
): Promise<boolean> {
  const top = { host, cwd: checkout };
  const repository = await findRepository(top);
  const operation = repository && (await readOperation(top, repository));
  if (operation) {
    return operation.name === 'rebase' && code === fatalExitCode && operation.id !== stoppedAt;
  }
  if (!tree || !repository) return false;
  const uncommitted = new Set(await uncommittedPaths(top));
  return (await writtenByGit(top, from, tree)).some((path) => uncommitted.has(path));
}

/** Of the files that differ between two trees, returns the files that contain only what git wrote. */
export async function writtenByGit(top: HostFolder, from: string, to: string): Promise<string[]> {
  const { disk } = top.host;
  const paths = await changedPaths(top, from, to);
  const [before, after] = await Promise.all([blobsIn(top, from), blobsIn(top, to)]);
  const found = await disk.inspect(top.cwd, paths);
  const files = paths.filter((path) => found.get(path)?.kind === 'file' && !path.includes('\n'));
  const hashed = await git(top, ['hash-object', '--stdin-paths'], {
    input: files.map((path) => `./${path}\n`).join(''),
  });
  const ids = new Map(
    String(hashed.output)
      .split('\n')
      .map((id, index) => [files[index], id]),
  );

  const isByGit = async (path: string): Promise<boolean> => {
    const info = found.get(path);
    if (!info || info.kind === 'folder') return before.has(path);
    const blobs = [before, after].flatMap((tree) => tree.get(path) ?? []);
    if (info.kind === 'link' || info.size === 0 || blobs.some((id) => id === ids.get(path))) {
      return true;
    }
    const bytes = (await disk.read(top.cwd, path, info.size))?.bytes;
    if (!bytes) return false;
    return /^<{7} /m.test(String(bytes)) || isPartlyWritten(top, path, bytes, blobs);
  };
  const written: string[] = [];
  for (const path of paths) if (await isByGit(path)) written.push(path);
  return written;
}

/**
 * Git writes a file in place, so a kill can leave it truncated. A size that is a multiple of the
 * block size tells that apart from a user deleting the file's end.
 */
async function isPartlyWritten(
  top: HostFolder,
  path: string,
  bytes: Buffer,
  blobs: readonly string[],
): Promise<boolean> {
  if (bytes.length % blockBytes !== 0) return false;
  for (const id of blobs) {
    const { output } = await git(top, ['cat-file', '--filters', `--path=${path}`, id], {
      maxBytes: bytes.length + blockBytes,
      accepts: () => true,
    });
    if (output.subarray(0, bytes.length).equals(bytes)) return true;
  }
  return false;
}

export async function blobsIn(
  top: HostFolder,
  tree: string,
): Promise<Map<string, string | undefined>> {
  const entries = entriesIn(await git(top, ['ls-tree', '-r', '-z', tree]));
  return new Map(entries.map(({ path, columns }) => [path, columns[2]]));
}

// Supports files that a git filter stores in another form than they have on disk, as Git LFS and git-crypt
// do.
import { randomUUID } from 'node:crypto';
import type { HostFolder, RunResult } from '../hosts/host';
import { plainDiffFlags } from './diff-output';
import { asFields, fieldsOf, git, GitError } from './git';

const lfsPointer = 'version https://git-lfs.github.com/spec/';

/** Calls `work` with a private folder, which is removed afterwards. */
export async function withScratchFolder<Value>(
  { host }: HostFolder,
  work: (scratch: string) => Promise<Value>,
): Promise<Value> {
  const scratch = `${(await host.disk.places()).own}/comparing/${randomUUID()}`;
  await host.disk.makeTree(scratch);
  return work(scratch).finally(() => host.disk.removeTree(scratch));
}

/**
 * A git setting that redirects LFS's storage to a scratch folder. A diff runs the clean filter, and git-lfs
 * (as of 3.3) saves every input of that filter, which would fill the project's `.git/lfs`.
 */
export function lfsStorageIn(scratch: string): string {
  return `lfs.storage=${scratch}/lfs`;
}

/** Maps each path to its value for a `.gitattributes` attribute. Paths without the attribute are left out. */
export async function attributeOf(
  folder: HostFolder,
  name: string,
  paths: readonly string[],
): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const args = ['check-attr', '-z', '--stdin', name];
  const fields = fieldsOf(await git(folder, args, { input: asFields(paths) }));
  const values = paths.map((path, at) => [path, fields[at * 3 + 2] ?? 'unset'] as const);
  return new Map(values.filter(([, value]) => !['unspecified', 'unset'].includes(value)));
}

/** Returns a blob as a checkout would write it at `path`, with filters applied. Nothing is downloaded. */
export async function checkedOut(
  folder: HostFolder,
  { id, path }: { readonly id: string; readonly path: string },
  maxBytes?: number,
): Promise<RunResult> {
  const prefix = String((await git(folder, ['rev-parse', '--show-prefix'])).output).slice(0, -1);
  const result = await git(folder, ['cat-file', '--filters', `--path=${prefix}${path}`, id], {
    config: ['lfs.url=file:///dev/null', 'lfs.skipdownloaderrors=true'],
    env: { GIT_LFS_SKIP_SMUDGE: '0' },
    maxBytes,
  });
  const isPointer = String(result.output.subarray(0, lfsPointer.length)) === lfsPointer;
  if (!isPointer || !(await attributeOf(folder, 'filter', [path])).has(path)) return result;
  throw new GitError(
    `Git LFS has not downloaded the earlier version of ${path}. Run git lfs fetch --all to get it.`,
  );
}

/** Diffs the given bytes against a file on disk, without running git filters. */
export function diffWithFile(
  folder: HostFolder,
  before: Buffer,
  path: string,
  { flags, maxBytes }: { readonly flags: readonly string[]; readonly maxBytes?: number },
): Promise<RunResult> {
  const { host, cwd } = folder;
  return withScratchFolder(folder, async (scratch) => {
    await host.disk.put(scratch, 'before', { bytes: before, mode: 0o600 }, true);
    const sides = ['--', 'before', `${cwd}/${path}`];
    return git(
      { ...folder, cwd: scratch },
      ['diff', '--no-index', ...plainDiffFlags, ...flags, ...sides],
      {
        // Pointing git at a folder that is not a repository keeps it from reading any `.gitattributes`.
        env: { GIT_DIR: scratch },
        config: ['diff.suppressBlankEmpty=false'],
        accepts: (code) => code === 1,
        maxBytes,
      },
    );
  });
}

// Lists a folder's files for `@` and Open file: everything that git tracks or does not ignore, symlinks too.
import { parentOf } from '../../base/relative-paths';
import { lfsStorageIn, withScratchFolder } from '../../git/filters';
import { fieldsOf, git, GitError } from '../../git/git';
import { MissingCommandError, type HostFolder } from '../../hosts/host';

/** Outside a repository, symlinks are looked for in this many folders at most. */
const mostFolders = 2000;

export interface FileList {
  readonly paths: readonly string[];
  /** The files that git reports as modified or untracked. */
  readonly changed: readonly string[];
}

export async function listFiles(folder: HostFolder): Promise<FileList> {
  const { host, cwd } = folder;
  // Ripgrep also lists the files of nested repositories, but skips symlinks and tracked files that are ignored.
  const [regular, tagged] = await Promise.all([host.disk.listFiles(cwd), listWithGit(folder)]);
  const known = new Set(regular);
  const others = tagged
    ? tagged.map((record) => record.slice(2))
    : await host.disk.list(cwd, [...new Set(['', ...regular.map(parentOf)])].slice(0, mostFolders));
  const found = await host.disk.inspect(cwd, [...new Set(others.filter((one) => !known.has(one)))]);
  for (const [path, { kind }] of found) {
    if (kind === 'link' || (tagged && kind === 'file')) known.add(path);
  }
  const changed = (tagged ?? []).flatMap((record) => (/^[C?]/.test(record) ? record.slice(2) : []));
  return { paths: [...known], changed: changed.filter((path) => known.has(path)) };
}

/** Each record is a status letter, a space and a path. Null if the folder is in no repository. */
async function listWithGit(folder: HostFolder): Promise<string[] | null> {
  const args = ['ls-files', '-z', '-t', '--cached', '--modified', '--others', '--exclude-standard'];
  try {
    return await withScratchFolder(folder, async (scratch) =>
      fieldsOf(await git(folder, args, { isForAnyVersion: true, config: [lfsStorageIn(scratch)] })),
    );
  } catch (error) {
    if (error instanceof GitError || error instanceof MissingCommandError) return null;
    throw error;
  }
}

// macOS and Windows match file names in any letter case, and macOS also in either Unicode normalization (NFC
// or NFD). A checkpoint must hold each file once, under the name in its directory entry. Otherwise a rename
// that only changes case looks like a new file, and undoing it deletes the only copy.
import { parentOf } from '../../base/relative-paths';
import type { FileInfo } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';

const probedPaths = 8;

/** Normalizes a path, so that paths that differ only in case or Unicode normalization compare equal. */
export function foldName(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

export function hasSeveralUnicodeForms(path: string): boolean {
  return path.normalize('NFC') !== path.normalize('NFD');
}

/** Tests a few of the paths to find out whether the disk ignores case or Unicode normalization. */
export async function foldsNames(
  { host, cwd }: HostFolder,
  paths: readonly string[],
): Promise<boolean> {
  const samples = [
    ...paths.values().filter(hasSeveralUnicodeForms).take(probedPaths),
    ...paths.values().filter(hasLetters).take(probedPaths),
  ];
  const variants = samples.flatMap((path) =>
    [path.toUpperCase(), path.toLowerCase(), path.normalize('NFC'), path.normalize('NFD')].filter(
      (variant) => variant !== path,
    ),
  );
  return (await host.disk.inspect(cwd, variants)).size > 0;
}

/**
 * Removes from `found` each path that matches its directory entry only because the disk ignores case or
 * Unicode normalization. Returns the real names of those directory entries.
 */
export async function dropInexactNames(
  { host, cwd }: HostFolder,
  found: Map<string, FileInfo>,
  isSuspect: (path: string) => boolean = () => true,
): Promise<string[]> {
  const suspects = [...found.keys()].filter(
    (path) => isSuspect(path) && found.get(parentOf(path))?.isReadable !== false,
  );
  const listed = new Set(await host.disk.list(cwd, [...new Set(suspects.map(parentOf))]));
  const misspelled = suspects.filter((path) => !listed.has(path));
  for (const path of misspelled) found.delete(path);
  const names = new Set(misspelled.map(foldName));
  return names.size > 0 ? [...listed].filter((path) => names.has(foldName(path))) : [];
}

function hasLetters(path: string): boolean {
  return path.toUpperCase() !== path.toLowerCase();
}

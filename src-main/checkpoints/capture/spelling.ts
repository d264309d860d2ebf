// macOS and Windows find a file under any letter case, and macOS under either Unicode composition too.
// A checkpoint must hold each file once, under the name that its folder lists. Otherwise a rename of
// case alone looks like a new file, and undoing that deletes the only copy.
import { parentOf } from '../../base/relative-paths';
import type { FileInfo } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';

const probedPaths = 8;

/** Equal for all spellings that such a disk takes for the same path. */
export function folded(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

export function hasSeveralCompositions(path: string): boolean {
  return path.normalize('NFC') !== path.normalize('NFD');
}

/** Whether the disk finds some of these paths under another spelling too. */
export async function foldsNames(
  { host, cwd }: HostFolder,
  paths: readonly string[],
): Promise<boolean> {
  const samples = [
    ...paths.values().filter(hasSeveralCompositions).take(probedPaths),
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
 * Takes out of `found` the suspects that the disk found only because it ignores their spelling.
 * Returns the spellings under which their folders list them.
 */
export async function dropMisspelled(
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
  const names = new Set(misspelled.map(folded));
  return names.size > 0 ? [...listed].filter((path) => names.has(folded(path))) : [];
}

function hasLetters(path: string): boolean {
  return path.toUpperCase() !== path.toLowerCase();
}

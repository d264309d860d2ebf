import type { Payload } from '#contract/requests';
import { pathRulesOf, placeOf } from '../base/path-rules';
import { ancestorsOf, withAncestors } from '../base/relative-paths';
import type { FileInfo } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';
import type { Hosts } from '../hosts/hosts';
import { findPlace, type PlaceParts } from './place';

export interface ReferenceParts extends PlaceParts {
  readonly hosts: Hosts;
}

/** For each path that a reply names, the file of the session's folder that it means, or null. */
export async function locateFiles(
  parts: ReferenceParts,
  { draftId, references }: Payload<'locateFiles'>,
): Promise<(string | null)[]> {
  const folder = findPlace(parts, draftId)?.folder;
  if (!folder || !parts.hosts.isReachable(folder.host)) return references.map(() => null);
  const { cwd } = folder;
  const system = pathRulesOf(cwd);
  const places = references.map((reference) =>
    reference.includes('\0') ? null : placeOf(system.resolve(cwd, reference), cwd) || null,
  );
  const found = await filesAmong(
    folder,
    places.filter((one) => one !== null),
  );
  return places.map((place) => (place && found.has(place) ? place : null));
}

/** Those of the paths that are files, with no symlink on the way that could lead out of the folder. */
export async function filesAmong(
  { host, cwd }: HostFolder,
  paths: readonly string[],
): Promise<Map<string, FileInfo>> {
  const asked = new Set(paths.flatMap(withAncestors));
  const found = await host.disk.inspect(cwd, [...asked]);
  const isPlain = (path: string): boolean =>
    ancestorsOf(path).every((one) => found.get(one)?.kind === 'folder');
  return new Map([...found].filter(([path, { kind }]) => kind === 'file' && isPlain(path)));
}

import { posix, win32 } from 'node:path';
import type { Payload } from '#contract/requests';
import { placeOf } from '../../base/relative-paths';
import type { Hosts } from '../../hosts/hosts';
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
  if (!folder || !parts.hosts.reachable().includes(folder.host)) return references.map(() => null);
  const { host, cwd } = folder;
  const system = posix.isAbsolute(cwd) ? posix : win32;
  const places = references.map((reference) =>
    reference.includes('\0') ? null : placeOf(system.resolve(cwd, reference), cwd) || null,
  );
  const found = await host.disk.inspect(cwd, [...new Set(places.filter((one) => one !== null))]);
  return places.map((place) => (place && found.get(place)?.kind === 'file' ? place : null));
}

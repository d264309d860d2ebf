import type { Payload } from '#contract/requests';
import { pathRulesOf, placeOf } from '../base/path-rules';
import { ancestorsOf, withAncestors } from '../base/relative-paths';
import type { FileInfo } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';
import { findReviewContext, type ReviewParts } from './review-context';

/** Resolves each path that a reply mentions to a file in the session's folder, or else to null. */
export async function locateFiles(
  parts: ReviewParts,
  { draftId, references }: Payload<'locateFiles'>,
): Promise<(string | null)[]> {
  const folder = findReviewContext(parts, draftId)?.folder;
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

/** Returns the regular files among the paths. A path through a symlink is skipped, as it could escape. */
async function filesAmong(
  { host, cwd }: HostFolder,
  paths: readonly string[],
): Promise<Map<string, FileInfo>> {
  const asked = new Set(paths.flatMap(withAncestors));
  const found = await host.disk.inspect(cwd, [...asked]);
  const isPlain = (path: string): boolean =>
    ancestorsOf(path).every((one) => found.get(one)?.kind === 'folder');
  return new Map([...found].filter(([path, { kind }]) => kind === 'file' && isPlain(path)));
}

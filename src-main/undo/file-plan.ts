import type { Conflict, Resolutions } from '#contract/conflicts';
import type { ChangeEntry } from '../checkpoints/change-sets';
import { isSameVersion, type Version } from '../checkpoints/checkpoint';
import type { ObjectStore } from '../checkpoints/store/object-store';
import type { EntryUpdate, FileStep } from '../checkpoints/unfinished-undos';
import { linkMode } from '../hosts/disk';
import { resolveFile, type Authors } from './conflicts/resolve-file';
import { mergeChange } from './merge-change';

/** `back` takes changes out of a folder, and `forward` puts them in. */
export type Direction = 'back' | 'forward';

/** An entry, with its change set's id and its index in that change set. */
export interface PlacedEntry extends Pick<EntryUpdate, 'changeSetId' | 'index'> {
  readonly entry: ChangeEntry;
}

/** The result of applying a series of entries to one file. */
export interface FilePlan extends FileStep {
  readonly updates: readonly EntryUpdate[];
  readonly hasMerged: boolean;
  /** `becomes` follows the user's resolution of each conflict, and keeps my side of any that has none. */
  readonly conflicts: readonly Conflict[];
  /** What the file would become if every conflict replaced it whole. It is used to look for obstacles. */
  readonly atMost: Version | null;
  /** Identifies the file and the changes. It does not depend on the resolutions. */
  readonly identity: string;
}

export interface Resolving {
  readonly resolutions: Resolutions;
  readonly authors: Authors;
  /** Replaces the author of my side where more is known. `bytes` is my version of the file. */
  readonly withAuthors?: (
    bytes: Buffer | null,
    conflicts: readonly Conflict[],
  ) => Promise<Conflict[]>;
}

export async function planFile(
  objects: ObjectStore,
  { path, was }: Pick<FileStep, 'path' | 'was'>,
  entries: readonly PlacedEntry[],
  direction: Direction,
  resolving: Resolving,
): Promise<FilePlan> {
  const [updates, conflicts]: [EntryUpdate[], Conflict[]] = [[], []];
  let [becomes, atMost, hasMerged] = [was, was, false];
  for (const { changeSetId, index, entry } of entries) {
    const found = becomes;
    const { version, how } = await mergeChange(objects, found, entry);
    const resolved =
      how === 'conflict' ? await resolveChange(objects, found, entry, version, resolving) : null;
    [becomes, atMost] = [resolved ? resolved.version : version, version];
    hasMerged ||= how !== 'plain';
    conflicts.push(...(resolved?.conflicts ?? []));

    const isUnchanged = isSameVersion(found, becomes);
    // If every conflict kept my side, nothing was undone, so the entry stays as it is and can be
    // undone later.
    if (resolved?.conflicts.length && isUnchanged) continue;
    const dropsMine = resolved?.conflicts.some(({ key }) => {
      const resolution = resolving.resolutions[key];
      return resolution === 'theirs' || typeof resolution === 'object';
    });
    updates.push({
      ...{ changeSetId, index, path, isUndone: direction === 'back' },
      ...(isUnchanged ? { from: entry.to, to: entry.from } : { from: becomes, to: found }),
      hasOverwritten: dropsMine || entry.hasOverwritten,
    });
  }
  const identity = JSON.stringify([path, was, entries.map(({ entry }) => [entry.from, entry.to])]);
  return { path, was, becomes, atMost, updates, hasMerged, conflicts, identity };
}

/** `overwritten` is the version that the file would have if the change simply replaced it. */
async function resolveChange(
  objects: ObjectStore,
  found: Version | null,
  { path, from }: ChangeEntry,
  overwritten: Version | null,
  { resolutions, authors, withAuthors }: Resolving,
): Promise<{ version: Version | null; conflicts: readonly Conflict[] }> {
  const versions = [from, found, overwritten];
  const contents = await objects.readAll(versions.flatMap((version) => version?.id ?? []));
  const [base = null, mine = null, theirs = null] = versions.map((one) =>
    contents.get(one?.id ?? ''),
  );
  const isLink = versions.some((version) => version?.mode === linkMode);
  const { bytes, conflicts } = resolveFile(
    { path, base, mine, theirs, isLink },
    authors,
    resolutions,
  );
  const named =
    conflicts.length > 0 && withAuthors ? await withAuthors(mine, conflicts) : conflicts;

  const isWhole = conflicts.some(({ lines }) => !lines);
  if (isWhole || !bytes || !overwritten) {
    const takesTheirs = conflicts.some(({ key }) => resolutions[key] === 'theirs');
    return { version: takesTheirs ? overwritten : found, conflicts: named };
  }
  const mode = from ? overwritten.mode : (found ?? overwritten).mode;
  return { version: { id: await objects.add(bytes), mode }, conflicts: named };
}

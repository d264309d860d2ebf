// Saves an edit from the Files tab.
//
// Invariant: a save replaces only the content that it has merged with. If anyone writes the file meanwhile,
// that write stays, and the save starts again. Turns that run in the folder are told of the save before it is
// written, so that none of them counts it as its own.
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Conflict, Resolutions } from '#contract/conflicts';
import type { SaveOutcome } from '#contract/files';
import { limits } from '#contract/limits';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { KeyedLocks } from '../../base/keyed-locks';
import { ancestorsOf } from '../../base/relative-paths';
import { decodeText, encodeText } from '../../base/text-encoding';
import type { OpenStore } from '../../checkpoints/store/open-store';
import type { Entry } from '../../hosts/disk';
import { withTurnAuthors } from '../../undo/conflicts/line-authors';
import { resolveFile } from '../../undo/conflicts/resolve-file';
import { checkFolder } from '../../workspaces/workspace-store';
import { fileContextOf, realPathIn, type FileContext, type FileParts } from './file-context';
import { withSplices } from './splices';

const attempts = 8;
/**
 * A program that rewrites a file first empties it, so a conflict is reported only if the file stays
 * the same for this long.
 */
const settleMs = 30;
const newFileMode = 0o644;
const plainForm = { encoding: 'utf-8', hasByteOrderMark: false } as const;
const authors = { mine: 'You, in this editor', theirs: 'Another program' };

const saves = new KeyedLocks();

export async function saveFile(
  parts: FileParts,
  request: Payload<'saveFile'>,
): Promise<SaveOutcome> {
  const { base, splices, resolutions } = request;
  const context = fileContextOf(parts, request.draftId);
  const { folder } = context;
  const { host, cwd } = folder;
  const edited = withSplices(base, splices);
  await checkFolder(folder);
  const path = await realPathIn(folder, request.path);
  const read = () => host.disk.read(cwd, path, limits.viewedFileBytes);

  return saves.hold(`${host.id} ${cwd} ${path}`, async () => {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const before = await read();
      const { bytes, conflicts, wasMerged } = merged(path, base, edited, before, resolutions);
      if (conflicts.some(({ key }) => !resolutions[key])) {
        await delay(settleMs);
        if (!isSameContent(before, await read())) continue;
        return {
          kind: 'conflicts',
          conflicts: await withAuthors(parts, context, before, conflicts),
        };
      }

      const after = bytes && { bytes, mode: before?.mode ?? newFileMode };
      const isNeeded = after && !isSameContent(before, after);
      if (isNeeded && !(await write(parts, context, path, before, after))) continue;
      const ledgerId = isNeeded ? await record(parts, context, path, before, after) : null;
      return { kind: 'saved', edited, wasMerged, ledgerId };
    }
    throw new Refused(
      'conflict',
      'Another program keeps changing this file. Your edit is kept: save it again.',
    );
  });
}

/** Merges the edit with the file on disk, keeping the file's current encoding and byte order mark. */
function merged(
  path: string,
  baseText: string,
  edited: string,
  onDisk: Entry | null,
  resolutions: Resolutions,
) {
  const decoded = onDisk && decodeText(onDisk.bytes);
  const form = decoded?.isUnicode ? decoded : plainForm;
  const [base, mine] = [encodeText(baseText, form), encodeText(edited, form)];
  const theirs = onDisk?.bytes ?? null;
  if (theirs?.equals(base) || theirs?.equals(mine)) {
    return { bytes: mine, conflicts: [], wasMerged: false };
  }
  return { ...resolveFile({ path, base, mine, theirs }, authors, resolutions), wasMerged: true };
}

function isSameContent(a: Entry | null, b: Entry | null): boolean {
  return a && b ? a.bytes.equals(b.bytes) : a === b;
}

/** Returns false, with nothing changed, if the file no longer has the content `before`. */
async function write(
  { checkpointer }: FileParts,
  { folder }: FileContext,
  path: string,
  before: Entry | null,
  after: Entry,
): Promise<boolean> {
  const { host, cwd } = folder;
  if (before && (before.mode & 0o222) === 0) {
    throw new Refused('conflict', `${path} is marked as read-only. Your edit is kept.`);
  }
  for (const parent of before ? [] : ancestorsOf(path)) await host.disk.makeFolder(cwd, parent);
  const changedAt = (await host.disk.inspect(cwd, [path])).get(path)?.changedAt;
  const startedAt = Date.now();
  const writing = host.disk.putIfUnchanged(cwd, path, before?.bytes ?? null, after);
  checkpointer.noteSave(folder, { path, before, after, changedAt, startedAt, writing });
  return writing;
}

/** Stores both versions as a change set. The file is already saved, so a failure here is only logged. */
async function record(
  parts: FileParts,
  context: FileContext,
  path: string,
  before: Entry | null,
  after: Entry,
): Promise<string | null> {
  const { sessionId } = context;
  if (!sessionId) return null;
  const recording = inStore(parts, context, async ({ objects, id: storeId }) => {
    const versionOf = async ({ bytes, mode }: Entry) => ({ id: await objects.add(bytes), mode });
    const [from, to] = await Promise.all([versionOf(after), before && versionOf(before)]);
    const key = { sessionId, id: randomUUID() };
    const entries = [{ path, from, to, isUndone: false, isNamedByEdit: true, isUncaptured: true }];
    parts.stores.noteUsed(storeId);
    parts.changeSets.save({ ...key, kind: 'save', storeId, entries, folders: [] });
    parts.changeSets.noteWritten(key);
    return key.id;
  });
  return (await recording) ?? null;
}

async function withAuthors(
  parts: FileParts,
  context: FileContext,
  onDisk: Entry | null,
  conflicts: readonly Conflict[],
): Promise<readonly Conflict[]> {
  const { folder } = context;
  await parts.checkpointer.scanNow(folder);
  const naming = inStore(parts, context, ({ objects, id: storeId }) =>
    withTurnAuthors(
      parts,
      { objects, folder, storeId },
      'theirs',
      onDisk?.bytes ?? null,
      conflicts,
    ),
  );
  return (await naming) ?? conflicts;
}

/** Returns undefined if checkpoints are off or fail, because a save has to work without them. */
async function inStore<Value>(
  { checkpointer, stores, log }: FileParts,
  context: FileContext,
  work: (store: OpenStore) => Promise<Value>,
): Promise<Value | undefined> {
  try {
    const storeId = checkpointer.storeFor(context, context.folder);
    if (!storeId) return undefined;
    return await stores.use(storeId, context.folder.host, work);
  } catch (error) {
    log('Could not use the checkpoints for a save', error);
    return undefined;
  }
}

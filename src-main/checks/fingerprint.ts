// Identifies the files that a check's result is about: those that git does not ignore.
import { sha256 } from '../base/sha256';
import { withGitMode, type Checkpoint, type SavedCheckpoint } from '../checkpoints/checkpoint';
import type { OpenStore } from '../checkpoints/store/open-store';
import type { HostFolder } from '../hosts/host';
import type { CheckParts } from './check-parts';

export interface CheckedFiles {
  readonly fingerprint: string;
  /** For each path, a string that differs whenever the file's content or executable bit does. */
  readonly states: ReadonlyMap<string, string>;
  /** The files that the checkpoint holds although git ignores them. */
  readonly ignored: ReadonlySet<string>;
}

interface Place {
  readonly storeId: string;
  readonly folder: HostFolder;
}

const rememberedFolders = 8;

/** Caches each folder's last fingerprint, because the page asks every second and the files seldom change. */
const remembered = new Map<string, { readonly of: string; readonly files: CheckedFiles }>();

export function readFiles(
  { stores }: CheckParts,
  { storeId, folder }: Place,
  signal?: AbortSignal,
): Promise<CheckedFiles> {
  stores.noteUsed(storeId);
  return stores.use(storeId, folder.host, async (store) => {
    const { checkpoint, repository } = await store.folder(folder.cwd).capture('whole', signal);
    // The cache key includes git's index, because a tracked file never counts as ignored.
    const index =
      repository &&
      (await folder.host.disk.inspect(folder.cwd, [repository.index])).get(repository.index);
    const [key, of] = [
      `${storeId} ${folder.cwd}`,
      JSON.stringify([checkpoint.tree, checkpoint.leftOut, index?.changedAt]),
    ];
    const known = remembered.get(key);
    const files = known?.of === of ? known.files : await filesOf(store, folder.cwd, checkpoint);
    remembered.delete(key);
    remembered.set(key, { of, files });
    for (const old of [...remembered.keys()].slice(0, -rememberedFolders)) remembered.delete(old);
    return files;
  });
}

/** Fingerprints a checkpoint. The folder's current ignore rules apply, even to an old checkpoint. */
async function filesOf(
  store: OpenStore,
  cwd: string,
  checkpoint: Checkpoint,
): Promise<CheckedFiles> {
  const stored = [...(await store.objects.files(checkpoint))].map(
    ([path, { id, mode }]) => [path, `${id} ${withGitMode(undefined, mode.toString(8))}`] as const,
  );
  // A file that is too large to store, or cannot be read, is identified by its size and mtime.
  const unstored = checkpoint.leftOut.flatMap(([path, { reason, stamp }]) =>
    reason === 'large' || reason === 'unreadable' ? [[path, `${reason} ${stamp}`] as const] : [],
  );
  const all = [...stored, ...unstored].sort(([a], [b]) => (a < b ? -1 : 1));
  const ignored = await store.folder(cwd).ignored(all.map(([path]) => path));
  const states = new Map(all.filter(([path]) => !ignored.has(path)));
  return { states, ignored, fingerprint: sha256(JSON.stringify([...states])) };
}

export function fingerprintAt(
  { stores }: CheckParts,
  { storeId, folder }: Place,
  checkpoint: SavedCheckpoint,
): Promise<string> {
  return stores.use(
    storeId,
    folder.host,
    async (open) => (await filesOf(open, folder.cwd, await open.load(checkpoint))).fingerprint,
  );
}

export function pathsThatDiffer<State>(
  a: ReadonlyMap<string, State>,
  b: ReadonlyMap<string, State>,
): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));
}

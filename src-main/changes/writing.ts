// What an undo, a revert and an Apply have in common.
import type { CheckpointStores } from '../checkpoints/checkpoint-stores';
import type { FolderLocks } from '../checkpoints/folder-locks';
import type { ObjectStore } from '../checkpoints/object-store';
import type { Purpose, UndoPlan, UnfinishedUndos } from '../checkpoints/unfinished-undos';
import type { Checkpointer } from '../controller/checkpoints/checkpointer';
import type { HostFolder } from '../hosts/host';
import type { SessionFolders } from '../sessions/session-folders';
import { checkFolder } from '../workspaces/workspace-store';
import { conclude, type ConclusionParts } from './conclusion';
import { checkRoom, checkVersions, FolderWriter } from '../checkpoints/folder-writer';

export interface WritingParts extends ConclusionParts {
  readonly stores: CheckpointStores;
  readonly folderLocks: FolderLocks;
  readonly unfinishedUndos: UnfinishedUndos;
  readonly checkpointer: Checkpointer;
  readonly folders: SessionFolders;
}

/** Call it with the folder and its store to oneself. After a crash, the plan can be finished or taken back. */
export async function writePlan(
  parts: WritingParts,
  objects: ObjectStore,
  cwd: string,
  plan: UndoPlan,
): Promise<void> {
  await checkVersions(objects, plan);
  await checkRoom(objects, cwd, plan);
  const writer = new FolderWriter(objects, cwd, parts.stores.limits.fileBytes);
  await parts.unfinishedUndos.settle(
    parts.unfinishedUndos.add(plan),
    () => writer.write(plan),
    (failed) => conclude(parts, plan, failed),
  );
}

/** The folder that an undo of this kind writes to, once every turn that has ended there has its closing checkpoint. */
export async function reachFolder(
  parts: WritingParts,
  sessionId: string,
  kind: Purpose['kind'],
): Promise<HostFolder> {
  const folder = parts.folders.get(parts.folders.ownerFor(sessionId, kind));
  await checkFolder(folder);
  parts.checkpointer.recover(folder.host);
  await parts.folderLocks.settled(folder);
  return folder;
}

import { Refused } from '#contract/reply';
import { standaloneWorkspaceId } from '#contract/session';
import { projectSettings } from '#contract/settings';
import { areNested } from '../../checkpoints/folder-locks';
import type { TurnWatch, TurnWatches, WatchedTurn } from '../../controller/turn/turn-watch';
import type { Host, HostFolder } from '../../hosts/host';
import type { FolderOwner } from '../../sessions/session-folders';
import { TurnCloser } from './turn-closer';
import type { EditorSave } from './editor-saves';
import { FolderWatch } from './folder-watch';
import type { TrackingParts } from './tracking-parts';

/** Creates a `FolderWatch` for each turn, and closes turns that were left without a closing checkpoint. */
export class Checkpointer implements TurnWatches {
  readonly #watches = new Set<FolderWatch>();
  /** The ids of the agents that have reported a tool call since Holdfast started. */
  readonly #announcing = new Set<string>();
  readonly #closer: TurnCloser;

  constructor(private readonly parts: TrackingParts) {
    this.#closer = new TurnCloser(parts);
  }

  watch(turn: WatchedTurn): TurnWatch {
    return new FolderWatch(turn, {
      ...this.parts,
      closer: this.#closer,
      watches: this.#watches,
      announcing: this.#announcing,
      storeFor: (folder) => {
        const { sessionId } = turn;
        const { workspaceId } = this.parts.catalog.get(sessionId);
        return this.storeFor({ workspaceId, sessionId }, folder);
      },
      recover: (folder) => this.recover(folder.host, folder),
      checkNoUnfinishedUndo: (folder) => this.checkNoUnfinishedUndo(folder),
    });
  }

  warmUp(owner: FolderOwner, folder: HostFolder): void {
    const { stores } = this.parts;
    const storeId = this.storeFor(owner, folder);
    if (!storeId || stores.ifOpen(storeId)?.knows(folder.cwd)) return;
    stores.noteUsed(storeId);
    stores
      .use(storeId, folder.host, (store) => store.folder(folder.cwd).capture('opening'))
      // If this early capture fails, the turn's own capture will fail in the same way and report the error.
      .catch(() => undefined);
  }

  /** Tells the turns that are running in a folder that the user is saving a file there. */
  noteSave(folder: HostFolder, save: EditorSave): void {
    for (const watch of this.#watches) watch.noteSave(folder, save);
  }

  /** Brings the change sets of the turns that are running in a folder up to date. */
  async scanNow(folder: HostFolder): Promise<void> {
    await Promise.all([...this.#watches].map((watch) => watch.scanIn(folder)));
  }

  /**
   * Takes the closing checkpoint of each turn that a crash, a lost connection or a failed capture left open,
   * on a whole host or only in one folder. New turns and undos in those folders wait until that is done.
   */
  recover(host: Host, only?: HostFolder): void {
    const { changeSets, stores, folders, folderLocks } = this.parts;
    for (const { sessionId, id: turnId, storeId } of changeSets.unclosed()) {
      const turn = { sessionId, turnId };
      if (folderLocks.holds(turn) || stores.find(storeId)?.hostId !== host.id) continue;
      const folder = folders.ofSession(sessionId);
      if (folder?.host !== host) changeSets.forget([{ sessionId, id: turnId }]);
      else if (!only || areNested(only, folder)) {
        void this.#closer.close(folderLocks.enter(folder, turn), folder);
      }
    }
  }

  checkNoUnfinishedUndo(folder: HostFolder): void {
    const { unfinishedUndos, folders } = this.parts;
    for (const { sessionId, kind } of unfinishedUndos.list()) {
      const other = folders.of(folders.ownerFor(sessionId, kind));
      if (other && areNested(folder, other)) {
        throw new Refused(
          'conflict',
          'An undo in this folder was cut short. Choose Finish or Go back first.',
        );
      }
    }
  }

  /**
   * Returns the id of the folder's store, or null if checkpoints are turned off. A project shares one store
   * with its worktrees, and each standalone chat has its own.
   */
  storeFor({ workspaceId, sessionId }: FolderOwner, { host }: HostFolder): string | null {
    const { stores, settings, workspaces } = this.parts;
    if (!projectSettings(settings.current, workspaces.get(workspaceId).path).checkpoints) {
      return null;
    }
    const owner = workspaceId === standaloneWorkspaceId ? sessionId : workspaceId;
    return owner && stores.idFor(owner, host);
  }
}

import { Refused } from '#contract/reply';
import { standaloneWorkspaceId } from '#contract/session';
import { projectSettings } from '#contract/settings';
import type { Log } from '../../base/log';
import type { ChangeSets } from '../../checkpoints/change-sets';
import { areNested, type FolderLocks } from '../../checkpoints/folder-locks';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { UnfinishedUndos } from '../../checkpoints/unfinished-undos';
import type { TurnWatch, TurnWatches, WatchedTurn } from '../../controller/turn/turn-watch';
import type { Database } from '../../database/database';
import type { Host, HostFolder } from '../../hosts/host';
import type { ProcessLedger } from '../../hosts/processes/process-ledger';
import type { AgentDirectory } from '../../runtimes/agent-directory';
import type { Catalog } from '../../sessions/catalog';
import type { FolderOwner, SessionFolders } from '../../sessions/session-folders';
import type { Turns } from '../../sessions/turns';
import type { Worktrees } from '../../sessions/worktree-records';
import type { SettingsFile } from '../../settings/settings-file';
import type { Journal } from '../../transcript/journal';
import type { WorkspaceStore } from '../../workspaces/workspace-store';
import { Closer } from './closer';
import { FolderWatch } from './folder-watch';

export interface CheckpointerParts {
  readonly database: Database;
  readonly agents: AgentDirectory;
  readonly stores: CheckpointStores;
  readonly changeSets: ChangeSets;
  readonly folderLocks: FolderLocks;
  readonly unfinishedUndos: UnfinishedUndos;
  readonly catalog: Catalog;
  readonly folders: SessionFolders;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly settings: SettingsFile;
  readonly workspaces: WorkspaceStore;
  readonly worktrees: Worktrees;
  readonly ledger: ProcessLedger;
  readonly log: Log;
}

/** Gives each turn its watch, and closes the turns that were left without a closing checkpoint. */
export class Checkpointer implements TurnWatches {
  readonly #watches = new Set<FolderWatch>();
  /** The agents that have told of a tool call in this launch. */
  readonly #announcing = new Set<string>();
  readonly #closer: Closer;

  constructor(private readonly parts: CheckpointerParts) {
    this.#closer = new Closer(parts);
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
      // The turn meets any failure again, and tells of it then.
      .catch(() => undefined);
  }

  /** Brings the change sets of the turns that are running in a folder up to date. */
  async lookNow(folder: HostFolder): Promise<void> {
    await Promise.all([...this.#watches].map((watch) => watch.lookIn(folder)));
  }

  /**
   * Closes the turns on a host, or only those in one folder, that a crash, a lost connection or a failed
   * capture left open. Their folders wait for it.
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

  /** Null where checkpoints are switched off. A project shares its store with its worktrees, and a chat has its own. */
  storeFor({ workspaceId, sessionId }: FolderOwner, { host }: HostFolder): string | null {
    const { stores, settings, workspaces } = this.parts;
    if (!projectSettings(settings.current, workspaces.get(workspaceId).path).checkpoints) {
      return null;
    }
    const owner = workspaceId === standaloneWorkspaceId ? sessionId : workspaceId;
    return owner && stores.idFor(owner, host);
  }
}

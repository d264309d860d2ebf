import type { Log } from '../../base/log';
import type { ChangeSets } from '../../checkpoints/change-sets';
import type { FolderLocks } from '../../checkpoints/folder-locks';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { UnfinishedUndos } from '../../checkpoints/unfinished-undos';
import type { Database } from '../../database/database';
import type { ProcessLedger } from '../../hosts/processes/process-ledger';
import type { AgentDirectory } from '../../runtimes/agent-directory';
import type { Catalog } from '../../sessions/catalog';
import type { SessionFolders } from '../../sessions/session-folders';
import type { Turns } from '../../sessions/turns';
import type { Worktrees } from '../../sessions/worktree-records';
import type { SettingsFile } from '../../settings/settings-file';
import type { Journal } from '../../transcript/journal';
import type { WorkspaceStore } from '../../workspaces/workspace-store';

export interface TrackingParts {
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

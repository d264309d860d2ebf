import type { Log } from '../base/log';
import type { ChangeSets } from '../checkpoints/change-sets';
import type { CheckpointStores } from '../checkpoints/store/checkpoint-stores';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { Worktrees } from '../sessions/worktree-records';
import type { SettingsFile } from '../settings/settings-file';
import type { WorkspaceStore } from '../workspaces/workspace-store';

export interface WorktreeParts {
  readonly worktrees: Worktrees;
  readonly workspaces: WorkspaceStore;
  readonly stores: CheckpointStores;
  readonly changeSets: ChangeSets;
  readonly ledger: ProcessLedger;
  readonly settings: SettingsFile;
  readonly log: Log;
}

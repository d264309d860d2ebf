import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import { projectSettings, type ProjectSettings } from '#contract/settings';
import type { HostFolder } from '../hosts/host';
import type { Hosts } from '../hosts/hosts';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { OperationStore } from '../operations/operation-store';
import type { FolderOwner } from '../sessions/session-folders';
import type { Providers } from '../settings/providers';
import type { SettingsFile } from '../settings/settings-file';
import type { UndoParts } from '../undo/undo-parts';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { CheckKey, CheckRecords } from './check-records';
import type { CheckRuns } from './check-runs';

export interface CheckParts extends Pick<
  UndoParts,
  | 'catalog'
  | 'changeSets'
  | 'checkpointer'
  | 'database'
  | 'drafts'
  | 'folderLocks'
  | 'folders'
  | 'journal'
  | 'log'
  | 'stores'
  | 'turns'
> {
  readonly checkRecords: CheckRecords;
  readonly checkRuns: CheckRuns;
  readonly hosts: Hosts;
  readonly ledger: ProcessLedger;
  readonly operations: OperationStore;
  readonly providers: Providers;
  readonly publish: Publish;
  readonly settings: SettingsFile;
  readonly workspaces: WorkspaceStore;
}

/** A project's check, in the folder of one session or of the project's draft. */
export interface CheckTarget extends CheckKey, FolderOwner {
  readonly folderId: string;
  readonly folder: HostFolder;
  readonly storeId: string;
}

export function settingsFor(
  { settings, workspaces }: Pick<CheckParts, 'settings' | 'workspaces'>,
  workspaceId: string,
): ProjectSettings {
  return projectSettings(settings.current, workspaces.get(workspaceId).path);
}

export function targetOf(parts: CheckParts, { workspaceId, sessionId }: FolderOwner): CheckTarget {
  const owner = { workspaceId, sessionId };
  const { check: command } = settingsFor(parts, workspaceId);
  if (!command) throw new Refused('invalid', 'This project has no check. Add one in Settings.');
  const folder = parts.folders.get(owner);
  const storeId = parts.checkpointer.storeFor(owner, folder);
  if (!storeId) {
    throw new Refused(
      'invalid',
      'A check needs checkpoints to know which files it ran on, and they are switched off for this project.',
    );
  }
  return { ...owner, command, folder, storeId, folderId: parts.folders.idOf(owner) };
}

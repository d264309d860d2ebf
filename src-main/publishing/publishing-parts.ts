import type { Publish } from '#contract/events';
import type { SenderParts } from '../operations/sender';
import type { Hosts } from '../hosts/hosts';
import type { SettingsFile } from '../settings/settings-file';
import type { UndoParts } from '../undo/undo-parts';
import type { DraftActions } from './actions/draft-actions';
import type { BranchRecords } from './branch-records';
import type { PullRequestWatcher } from './pull-requests/watcher';

/** The parts needed to read a branch's standing. */
export interface StandingParts
  extends
    Pick<
      UndoParts,
      'catalog' | 'changeSets' | 'drafts' | 'folderLocks' | 'folders' | 'log' | 'worktrees'
    >,
    Pick<SenderParts, 'workspaces'> {
  readonly branches: BranchRecords;
  readonly hosts: Hosts;
  readonly settings: SettingsFile;
  readonly publish: Publish;
}

export interface PublishingParts
  extends SenderParts, StandingParts, Pick<UndoParts, 'stores' | 'checkpointer'> {
  readonly draftActions: DraftActions;
  readonly pullRequests: PullRequestWatcher;
}

import type { Publish } from '#contract/events';
import type { Hosts } from '../../hosts/hosts';
import type { Catalog } from '../../sessions/catalog';
import type { Journal } from '../../transcript/journal';
import type { WorkspaceStore } from '../../workspaces/workspace-store';
import type { BranchRecords } from '../branch-records';

export interface WatcherParts {
  readonly branches: BranchRecords;
  readonly catalog: Catalog;
  readonly hosts: Hosts;
  readonly journal: Journal;
  readonly publish: Publish;
  readonly workspaces: WorkspaceStore;
}

import type { Database } from '../database/database';
import type { DraftStore } from '../drafts/draft-store';
import type { SettingsFile } from '../settings/settings-file';
import type { Journal } from '../transcript/journal';
import type { SearchIndex } from '../transcript/search-index';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { RemovalParts } from '../worktrees/remove/remove-worktree';
import type { UnusedWorktreeParts } from '../worktrees/remove/unused-worktrees';
import type { WorktreeKeeper } from '../worktrees/worktree-keeper';
import type { SessionEraser } from './session-eraser';

export interface LibraryParts extends RemovalParts, UnusedWorktreeParts {
  readonly database: Database;
  readonly settings: SettingsFile;
  readonly workspaces: WorkspaceStore;
  readonly drafts: DraftStore;
  readonly journal: Journal;
  readonly index: SearchIndex;
  readonly keeper: WorktreeKeeper;
  readonly eraser: SessionEraser;
}

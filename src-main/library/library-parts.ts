import type { Asides } from '../aside/asides';
import type { SearchIndex } from '../transcript/search-index';
import type { UndoParts } from '../undo/undo-parts';
import type { RemovalParts } from '../worktrees/remove/remove-worktree';
import type { UnusedWorktreeParts } from '../worktrees/remove/unused-worktrees';
import type { WorktreeKeeper } from '../worktrees/worktree-keeper';
import type { SessionEraser } from './session-eraser';

export interface LibraryParts
  extends RemovalParts, UnusedWorktreeParts, Pick<UndoParts, 'database' | 'drafts' | 'journal'> {
  readonly asides: Asides;
  readonly index: SearchIndex;
  readonly keeper: WorktreeKeeper;
  readonly eraser: SessionEraser;
}

import type { TrackingParts } from '../undo/tracking/tracking-parts';

export type WorktreeParts = Pick<
  TrackingParts,
  'worktrees' | 'workspaces' | 'stores' | 'changeSets' | 'ledger' | 'settings' | 'log'
>;

import type { WorktreeActionParts } from '../worktrees/worktree-actions';
import type { TryAgainParts } from '../library/transfer/try-again';
import type { Handlers } from './router';

export type WorktreeHandlerParts = WorktreeActionParts & TryAgainParts;

const loadSource = () => import('../worktrees/source-repository');
const loadUpkeep = () => import('../worktrees/worktree-actions');
const loadTryAgain = () => import('../library/transfer/try-again');

export function worktreeHandlers(parts: WorktreeHandlerParts) {
  const { folders, hosts, dispatcher } = parts;
  return {
    async offerWorktree({ workspaceId, connects }) {
      const project = folders.get({ workspaceId, sessionId: null });
      if (!connects && !hosts.isReachable(project.host)) return null;
      return (await loadSource()).offerWorktree(project);
    },
    tryAgainInWorktree: async (request) =>
      (await loadTryAgain()).tryAgainInWorktree(parts, request),
    renameBranch: async (request) => (await loadUpkeep()).renameBranch(parts, request),
    setUpWorktree: ({ sessionId }) => dispatcher.setUp(parts.catalog.get(sessionId).id),
    repairWorktree: async (request) => (await loadUpkeep()).repairWorktree(parts, request),
    listWorktrees: async () => (await loadUpkeep()).listWorktrees(parts),
    measureWorktree: async ({ worktreeId }) =>
      (await loadUpkeep()).measureWorktree(parts, worktreeId),
    removeWorktree: async (request) => (await loadUpkeep()).removeWorktree(parts, request),
  } satisfies Partial<Handlers>;
}

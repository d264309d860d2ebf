import { projectSettings } from '#contract/settings';
import type { Handlers } from './router';
import type { Services } from './services';

const loadSource = () => import('../worktrees/source-repository');

export function worktreeHandlers(services: Services) {
  const {
    worktreeActions,
    retries,
    catalog,
    folders,
    hosts,
    dispatcher,
    settings,
    workspaces,
    setUps,
  } = services;
  return {
    async offerWorktree({ workspaceId, connects }) {
      const project = folders.get({ workspaceId, sessionId: null });
      if (!connects && !hosts.isReachable(project.host)) return null;
      const { fetch } = projectSettings(settings.current, workspaces.get(workspaceId).path);
      return (await loadSource()).offerWorktree(project, connects && fetch);
    },
    tryAgainInWorktree: (request) => retries.tryAgainInWorktree(request),
    renameBranch: (request) => worktreeActions.renameBranch(request),
    async trustWorktree({ sessionId }) {
      await worktreeActions.trustWorktree(sessionId);
      if (setUps.commandFor(sessionId)) dispatcher.setUp(catalog.get(sessionId).id);
    },
    setUpWorktree: ({ sessionId }) => dispatcher.setUp(catalog.get(sessionId).id),
    repairWorktree: (request) => worktreeActions.repairWorktree(request),
    listWorktrees: () => worktreeActions.listWorktrees(),
    measureWorktree: ({ worktreeId }) => worktreeActions.measureWorktree(worktreeId),
    removeWorktree: (request) => worktreeActions.removeWorktree(request),
  } satisfies Partial<Handlers>;
}

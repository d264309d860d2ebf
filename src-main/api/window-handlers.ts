import { initialPanel } from '#contract/review';
import { initialSidebar } from '#contract/session';
import { initialTerminalLayout } from '#contract/terminal';
import { loadLayout, saveLayout } from '../settings/layout';
import type { Audience } from './audience';
import type { Desktop } from './desktop';
import { openDraft } from './open-draft';
import type { Handlers } from './router';
import type { Services } from './services';

export function windowHandlers(services: Services, audience: Audience, desktop: Desktop) {
  const { database, drafts, catalog, workspaces, agents, unfinishedUndos, terminals } = services;
  return {
    start(_, client) {
      const { draftId, reading } = client;
      const last = draftId && drafts.has(draftId) ? drafts.get(draftId) : drafts.restoreTarget();
      const isDeleted = last.sessionId && catalog.find(last.sessionId)?.shelf === 'deleted';
      const opened = openDraft(
        services,
        isDeleted ? { workspaceId: last.workspaceId } : { draftId: last.id },
      );
      client.draftId = opened.draft.id;
      audience.started(client);
      const listed = workspaces.list();
      return {
        opened,
        place: reading && reading.sessionId === opened.session?.id ? reading.place : null,
        workspaces: listed,
        drafts: drafts.summaries(),
        setup: agents.setup(),
        unfinishedUndos: unfinishedUndos.list(),
        sidebar: loadLayout(database, 'sidebar') ?? initialSidebar,
        panel: loadLayout(database, 'panel') ?? initialPanel,
        terminals: terminals.tabs(),
        terminalLayout: loadLayout(database, 'terminal') ?? initialTerminalLayout,
        pages: listed.map(({ id }) => catalog.page({ workspaceId: id, shelf: 'active' })),
      };
    },
    setRestoreTarget({ draftId }, client) {
      client.draftId = drafts.get(draftId).id;
      drafts.setRestoreTarget(draftId);
      desktop.rememberWindows();
    },
    setReadingPlace({ sessionId, place }, client) {
      client.reading = place && { sessionId, place };
      desktop.rememberWindows();
    },
    openWindow: ({ draftId }) => desktop.openWindow(drafts.get(draftId).id),
    setSidebar: (sidebar) => saveLayout(database, 'sidebar', sidebar),
    setPanel: (panel) => saveLayout(database, 'panel', panel),
    openLogs: () => desktop.openLogs(),
    reportFlush: (report, client) => desktop.reportFlush(client, report),
  } satisfies Partial<Handlers>;
}

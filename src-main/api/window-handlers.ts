import { sidebarWidths } from '#contract/limits';
import { initialPanel } from '#contract/review';
import { initialSidebar } from '#contract/session';
import type { UnfinishedUndos } from '../checkpoints/unfinished-undos';
import type { Database } from '../database/database';
import type { AgentDirectory } from '../runtimes/agent-directory';
import { loadLayout, saveLayout } from '../settings/layout';
import type { Audience } from './audience';
import type { Desktop } from './desktop';
import { openDraft, type OpeningParts } from './open-draft';
import type { Handlers } from './router';

export interface WindowHandlerParts extends OpeningParts {
  readonly database: Database;
  readonly agents: AgentDirectory;
  readonly unfinishedUndos: UnfinishedUndos;
}

export function windowHandlers(parts: WindowHandlerParts, audience: Audience, desktop: Desktop) {
  const { database, drafts, catalog, workspaces, agents } = parts;
  return {
    start(_, client) {
      const { draftId, reading } = client;
      const last = draftId && drafts.has(draftId) ? drafts.get(draftId) : drafts.restoreTarget();
      const isDeleted = last.sessionId && catalog.find(last.sessionId)?.shelf === 'deleted';
      const opened = openDraft(
        parts,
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
        unfinishedUndos: parts.unfinishedUndos.list(),
        sidebarWidth: loadLayout(database, 'sidebarWidth') ?? sidebarWidths.initial,
        sidebar: loadLayout(database, 'sidebar') ?? initialSidebar,
        panel: loadLayout(database, 'panel') ?? initialPanel,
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
    setSidebarWidth: ({ width }) => saveLayout(database, 'sidebarWidth', width),
    setSidebar: (sidebar) => saveLayout(database, 'sidebar', sidebar),
    setPanel: (panel) => saveLayout(database, 'panel', panel),
    openLogs: () => desktop.openLogs(),
    reportFlush: (report, client) => desktop.reportFlush(client, report),
  } satisfies Partial<Handlers>;
}

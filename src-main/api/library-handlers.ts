import type { Handlers } from './router';
import type { Services } from './services';

export function libraryHandlers(services: Services) {
  const { catalog, library } = services;
  return {
    listSessions: (request) => catalog.page(request),
    changeSessions: (request) => library.changeSessions(request),
    searchSessions: ({ query }) => library.searchSessions(query),
    findInSession: ({ sessionId, phrase }) => library.findInSession(sessionId, phrase),
  } satisfies Partial<Handlers>;
}

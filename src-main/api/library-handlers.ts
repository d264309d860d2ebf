import { changeSessions, type ShelvingParts } from '../library/change-sessions';
import { findInSession, searchSessions, type SearchParts } from '../library/search';
import type { Journal } from '../transcript/journal';
import type { Handlers } from './router';

export interface LibraryHandlerParts extends ShelvingParts, SearchParts {
  readonly journal: Journal;
}

export function libraryHandlers(parts: LibraryHandlerParts) {
  return {
    listSessions: (request) => parts.catalog.page(request),
    changeSessions: (request) => changeSessions(parts, request),
    searchSessions: ({ query }) => searchSessions(parts, query),
    findInSession: ({ sessionId, phrase }) => findInSession(parts.journal, sessionId, phrase),
  } satisfies Partial<Handlers>;
}

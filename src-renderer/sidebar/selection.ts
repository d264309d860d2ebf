import type { SearchHit } from '#contract/library-requests';
import type { Session } from '#contract/session';
import type { Library } from '../library/library';
import { rowsOf } from './rows';

export function selectedSessions(library: Library): Session[] {
  const { selected, sessions } = library.state.getState();
  return [...selected].flatMap((id) => sessions.get(id) ?? []);
}

export function toggleSelection(library: Library, sessionId: string): void {
  library.select(library.state.getState().selected.symmetricDifference(new Set([sessionId])));
}

/** Selects from the last selected session, or else from the open session, to `sessionId`. */
export function selectRange(
  library: Library,
  hits: readonly SearchHit[] | null,
  openId: string | null,
  sessionId: string,
): void {
  const state = library.state.getState();
  const rows = rowsOf(state, null, hits);
  const ids = rows.flatMap(({ kind, key }) => (kind === 'session' ? key : []));
  const anchor = [...state.selected].at(-1) ?? openId;
  const ends = [ids.indexOf(anchor ?? ''), ids.indexOf(sessionId)].filter((index) => index >= 0);
  library.select([...state.selected, ...ids.slice(Math.min(...ends), Math.max(...ends) + 1)]);
}

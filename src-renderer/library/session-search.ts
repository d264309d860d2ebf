import { createStore } from 'zustand/vanilla';
import type { SearchHit } from '#contract/requests';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { Library } from './library';

interface SearchState {
  readonly query: string;
  /** Null while there is no query. Until the new ones come, these are the last query's. */
  readonly hits: readonly SearchHit[] | null;
  readonly problem: string | null;
  readonly wantsFocus: boolean;
}

/** A search over all sessions: one request in flight, and the newest query next. */
export class SessionSearch {
  readonly state = createStore<SearchState>(() => ({
    query: '',
    hits: null,
    problem: null,
    wantsFocus: false,
  }));
  readonly #lane = new Lane(() => this.#next());
  #asked = '';

  constructor(
    private readonly connection: Connection,
    private readonly library: Library,
  ) {}

  setQuery(query: string): void {
    this.state.setState(query.trim() ? { query } : { query, hits: null, problem: null });
    this.#lane.wake();
  }

  /** Another search, with a query of its own. */
  another(): SessionSearch {
    return new SessionSearch(this.connection, this.library);
  }

  askForFocus(): void {
    this.state.setState({ wantsFocus: true });
  }

  tookFocus(): void {
    this.state.setState({ wantsFocus: false });
  }

  #next(): Promise<void> | null {
    const query = this.state.getState().query.trim();
    if (query === this.#asked) return null;
    this.#asked = query;
    if (query === '') return null;

    return this.connection.once('searchSessions', { query: query.slice(0, 1000) }).then((reply) => {
      if (this.state.getState().query.trim() === '') return;
      const hits = reply.ok ? reply.value : [];
      this.library.receiveSessions(hits.map(({ session }) => session));
      this.state.setState({ hits, problem: reply.ok ? null : reply.message });
    });
  }
}

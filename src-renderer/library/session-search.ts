import { createStore } from 'zustand/vanilla';
import type { SearchHit } from '#contract/library-requests';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';
import type { Library } from './library';

interface SearchState {
  readonly query: string;
  /** Null without a query. The previous hits stay until the new hits arrive. */
  readonly hits: readonly SearchHit[] | null;
  readonly problem: string | null;
  readonly wantsFocus: boolean;
}

export class SessionSearch {
  readonly state = createStore<SearchState>(() => ({
    query: '',
    hits: null,
    problem: null,
    wantsFocus: false,
  }));
  readonly #queries = new NewestOnly<string>((query) => this.#search(query));
  #asked = '';

  constructor(
    private readonly connection: Connection,
    private readonly library: Library,
  ) {}

  setQuery(query: string): void {
    this.state.setState(query.trim() ? { query } : { query, hits: null, problem: null });
    this.#queries.push(query.trim());
  }

  /** Creates an independent search, such as the command palette's. */
  another(): SessionSearch {
    return new SessionSearch(this.connection, this.library);
  }

  askForFocus(): void {
    this.state.setState({ wantsFocus: true });
  }

  tookFocus(): void {
    this.state.setState({ wantsFocus: false });
  }

  #search(query: string): Promise<void> | null {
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

import { createStore } from 'zustand/vanilla';
import type { SearchHit } from '#contract/library-requests';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';
import type { Navigation } from '../navigation/navigation';
import type { TranscriptStore } from './transcript-store';

interface FindState {
  /** How often Find was opened since it was last closed. Zero means closed. */
  readonly openings: number;
  readonly phrase: string;
  /** The positions of the matching items. Null until the search has finished. */
  readonly positions: readonly number[] | null;
  readonly current: number;
}

const closed: FindState = { openings: 0, phrase: '', positions: null, current: 0 };

/** Main does the searching, because the page holds only part of the transcript. */
export class Finder {
  readonly state = createStore<FindState>(() => closed);
  readonly #searches = new NewestOnly(() => this.#search());
  #asked = '';

  constructor(
    private readonly connection: Connection,
    private readonly transcript: TranscriptStore,
    private readonly navigation: Navigation,
  ) {
    transcript.state.subscribe(
      (now, before) => now.sessionId !== before.sessionId && this.#reset(),
    );
  }

  open(): void {
    if (!this.transcript.state.getState().sessionId) return;
    this.state.setState(({ openings }) => ({ openings: openings + 1 }));
  }

  /** Opens a search result's session at the message that matched. */
  openHit({ session, message }: SearchHit, query: string): Promise<void> {
    if (message) this.transcript.reveal(session.id, message.position, query.trim().split(/\s+/));
    return this.navigation.open({ sessionId: session.id });
  }

  close(): void {
    this.#reset();
    this.transcript.clearMark();
  }

  setPhrase(phrase: string): void {
    this.state.setState({ phrase });
    this.#searches.push();
  }

  step(by: number): void {
    const { positions, current, phrase } = this.state.getState();
    const { sessionId } = this.transcript.state.getState();
    const next = positions?.length ? (current + by + positions.length) % positions.length : 0;
    const position = positions?.[next];
    this.state.setState({ current: next });
    if (sessionId && position) this.transcript.reveal(sessionId, position, [phrase]);
    else this.transcript.clearMark();
  }

  #reset(): void {
    this.#asked = '';
    this.state.setState(closed);
  }

  #search(): Promise<void> | null {
    const { phrase } = this.state.getState();
    const { sessionId } = this.transcript.state.getState();
    if (phrase === this.#asked || !sessionId) return null;
    this.#asked = phrase;

    const show = (positions: readonly number[] | null): void => {
      if (this.state.getState().phrase !== phrase) return;
      this.state.setState({ positions, current: 0 });
      this.step(-1);
    };
    if (phrase === '') return Promise.resolve(show(null));
    return this.connection
      .once('findInSession', { sessionId, phrase })
      .then((reply) => show(reply.ok ? reply.value : null));
  }
}

import { createStore } from 'zustand/vanilla';
import type { SearchHit } from '#contract/requests';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { Navigation } from '../navigation/navigation';
import type { TranscriptStore } from './transcript-store';

interface FindState {
  /** How often it was asked for since it was last closed. */
  readonly openings: number;
  readonly phrase: string;
  /** Of the items that hold the phrase. Null until they are known. */
  readonly positions: readonly number[] | null;
  readonly current: number;
}

const closed: FindState = { openings: 0, phrase: '', positions: null, current: 0 };

/** Find in the open session. Main does the looking, because the page holds only a part of it. */
export class Finder {
  readonly state = createStore<FindState>(() => closed);
  readonly #lane = new Lane(() => this.#next());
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

  /** Opens a session that a search of all of them found, at the message that matched. */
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
    this.#lane.wake();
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

  #next(): Promise<void> | null {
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

import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import type { Activity } from '#contract/session';
import { newer } from '#contract/stamp';
import type { ReadingPlace, TranscriptItem } from '#contract/transcript';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { Operations } from '../operations/operations';
import { grow, merge, newest } from './item-window';

type Change = Extract<AppEvent, { type: 'transcript' }>;

/** The item that a search led to, and the words that it looked for. */
export interface Mark {
  readonly position: number;
  readonly words: readonly string[];
}

export interface TranscriptState {
  readonly sessionId: string | null;
  readonly load: 'loading' | 'ready' | { readonly problem: string };
  readonly items: readonly TranscriptItem[];
  readonly hasEarlier: boolean;
  readonly hasLater: boolean;
  readonly activity: Activity | null;
  readonly mark: Mark | null;
  /** Counts the times that the view was told to go to `place`. */
  readonly jumps: number;
}

const aboveMatch = -96;

/** The open session's transcript: a window of it, kept current with no gap and no repeat. */
export class TranscriptStore {
  readonly state = createStore<TranscriptState>(() => blank(null));
  /** By session. A reader at the end has none, and follows the stream. */
  readonly #places = new Map<string | null, ReadingPlace>();
  #awaited: { sessionId: string; mark: Mark } | null = null;
  #sequence = 0;
  readonly #placeLane = new Lane(() => this.#writePlace());
  /** What main last heard of the place, so that only a change is written. */
  #writtenPlace: ReadingPlace | null = null;
  /** The changes that came while a read was in flight. Null when none is. */
  #buffered: Change[] | null = null;

  constructor(
    private readonly connection: Connection,
    private readonly operations: Operations,
  ) {}

  get place(): ReadingPlace | null {
    return this.#places.get(this.state.getState().sessionId) ?? null;
  }

  setPlace(place: ReadingPlace | null): void {
    const { sessionId } = this.state.getState();
    if (place) this.#places.set(sessionId, place);
    else this.#places.delete(sessionId);
    this.#placeLane.wake();
  }

  /** Where the window was before it was last closed, or its page reloaded. */
  restorePlace(sessionId: string, place: ReadingPlace): void {
    this.#places.set(sessionId, place);
  }

  show(sessionId: string | null): void {
    if (sessionId === this.state.getState().sessionId) return;
    const mark = this.#awaited?.sessionId === sessionId ? this.#awaited.mark : null;
    this.#awaited = null;
    this.#buffered = null;
    this.state.setState({ ...blank(sessionId), mark });
    if (mark) this.setPlace({ position: mark.position, offset: aboveMatch });
    if (sessionId) void this.#read(sessionId);
    this.#placeLane.wake();
  }

  /** Goes to an item, now or when its session is the next to be shown. */
  reveal(sessionId: string, position: number, words: readonly string[]): void {
    const mark = { position, words };
    if (sessionId !== this.state.getState().sessionId) {
      return void (this.#awaited = { sessionId, mark });
    }
    this.state.setState({ mark });
    this.jump({ position, offset: aboveMatch });
  }

  clearMark(): void {
    this.state.setState({ mark: null });
  }

  /** Null is the end. */
  jump(place: ReadingPlace | null): void {
    const { sessionId, items, hasLater, jumps } = this.state.getState();
    this.setPlace(place);
    const isLoaded = place ? items.some(({ position }) => position === place.position) : !hasLater;
    if (isLoaded || !sessionId) return this.state.setState({ jumps: jumps + 1 });
    this.state.setState({ load: 'loading', items: [], hasLater: true });
    void this.#read(sessionId);
  }

  receive(change: Change): void {
    const { sessionId } = this.state.getState();
    if (change.sessionId !== sessionId) return;
    if (this.#buffered) return void this.#buffered.push(change);
    if (change.sequence <= this.#sequence) return;
    if (change.after > this.#sequence) return void this.#read(sessionId);
    this.#sequence = change.sequence;

    const { items, hasEarlier, hasLater } = this.state.getState();
    const first = hasEarlier ? (items[0]?.position ?? 0) : 0;
    const last = hasLater ? (items.at(-1)?.position ?? 0) : Infinity;
    const shown = change.items.filter(({ position }) => position >= first && position <= last);
    if (shown.length + change.grown.length === 0) return;

    const merged = grow(merge(items, shown), change.grown);
    const kept = merged.length > items.length ? newest(merged) : merged;
    if (!this.place || kept.length === merged.length) {
      return this.state.setState({
        items: kept,
        hasEarlier: hasEarlier || kept.length < merged.length,
      });
    }
    // The page is full, and the reader is elsewhere: the rest is read on the way down.
    this.state.setState({ items: merged, hasLater: true });
  }

  receiveActivity(received: Activity): void {
    const { sessionId, activity } = this.state.getState();
    if (received.sessionId === sessionId) {
      this.state.setState({ activity: newer(activity, received) });
    }
  }

  async loadMore(side: 'before' | 'after'): Promise<void> {
    const { sessionId, items, hasEarlier, hasLater } = this.state.getState();
    const edge = side === 'before' ? hasEarlier && items[0] : hasLater && items.at(-1);
    if (!sessionId || !edge || this.#buffered) return;

    const request = { sessionId, position: edge.position, side };
    await this.#whileBuffering(this.connection.insist('readTranscript', request), (reply) => {
      if (!reply.ok) return;
      const { hasEarlier, hasLater } = reply.value;
      const more = side === 'before' ? { hasEarlier } : { hasLater };
      this.state.setState({ items: merge(items, reply.value.items), ...more });
    });
  }

  /** If it cannot be stored, the next launch starts at the end, and that harms nothing. */
  #writePlace(): Promise<void> | null {
    const { place } = this;
    const { sessionId } = this.state.getState();
    if (!sessionId || place === this.#writtenPlace) return null;
    this.#writtenPlace = place;
    return this.connection.insist('setReadingPlace', { sessionId, place }).then(() => undefined);
  }

  #read(sessionId: string): Promise<void> {
    const request = { sessionId, around: this.place?.position };
    // Main sends a window the output of the session that it read last.
    const isShown = (): boolean => this.state.getState().sessionId === sessionId;
    return this.#whileBuffering(
      this.connection.insist('readSession', request, isShown),
      (reply) => {
        if (!reply.ok) return this.state.setState({ load: { problem: reply.message } });
        const { transcript, operations, activity } = reply.value;
        const { sequence, ...page } = transcript;
        for (const operation of operations) this.operations.receive(operation);
        this.#sequence = sequence;
        this.state.setState({ load: 'ready', ...page });
        this.receiveActivity(activity);
      },
    );
  }

  /** Holds changes back until a read is applied. A read that another has overtaken is dropped. */
  async #whileBuffering<Value>(
    reading: Promise<Value>,
    apply: (value: Value) => void,
  ): Promise<void> {
    const buffered: Change[] = [];
    this.#buffered = buffered;
    const value = await reading;
    if (this.#buffered !== buffered) return;
    this.#buffered = null;
    apply(value);
    for (const change of buffered) this.receive(change);
  }
}

function blank(sessionId: string | null): TranscriptState {
  const page = { items: [], hasEarlier: false, hasLater: false };
  return { sessionId, load: 'loading', ...page, activity: null, mark: null, jumps: 0 };
}

import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import type { Activity } from '#contract/session';
import { newer } from '#contract/stamp';
import type { ReadingPlace, TranscriptItem } from '#contract/transcript';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';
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
  /** Incremented to make the view scroll to `place`. */
  readonly jumps: number;
}

const aboveMatch = -96;

/** Holds a window of the open session's transcript, and applies each change exactly once, in order. */
export class TranscriptStore {
  readonly state = createStore<TranscriptState>(() => blank(null));
  /** Scroll positions by session id. A session that is scrolled to the end has no entry. */
  readonly #places = new Map<string | null, ReadingPlace>();
  #awaited: { sessionId: string; mark: Mark } | null = null;
  #sequence = 0;
  readonly #placeWrites = new NewestOnly(() => this.#writePlace());
  /** The position that was last sent to main, so that only changes are saved. */
  #writtenPlace: ReadingPlace | null = null;
  /** The changes that arrived during a read. Null when no read is in flight. */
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
    this.#placeWrites.push();
  }

  /** Restores the position from before the window was closed or reloaded. */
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
    this.#placeWrites.push();
  }

  /** Scrolls to an item now, or later if its session is the next to be shown. */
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

  /** Pass null to jump to the end. */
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
    // The window is full and the user has scrolled up, so later items load when they scroll down.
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

  /** A failure is ignored, because the next launch then merely starts at the end. */
  #writePlace(): Promise<unknown> | null {
    const { place } = this;
    const { sessionId } = this.state.getState();
    if (!sessionId || place === this.#writtenPlace) return null;
    this.#writtenPlace = place;
    return this.connection.insist('setReadingPlace', { sessionId, place });
  }

  #read(sessionId: string): Promise<void> {
    const request = { sessionId, around: this.place?.position };
    // Main streams the session that a window read last, so never retry the read after a switch.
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

  /** Buffers changes until the read is applied. The read is dropped if a newer read has started. */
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

import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import type { Activity } from '#contract/session';
import { newer } from '#contract/stamp';
import type { TranscriptItem } from '#contract/transcript';
import type { Connection } from '../connection';
import type { Operations } from './operations';

type Change = Extract<AppEvent, { type: 'transcript' }>;

export interface TranscriptState {
  readonly sessionId: string | null;
  readonly load: 'loading' | 'ready' | { readonly problem: string };
  readonly items: readonly TranscriptItem[];
  readonly hasEarlier: boolean;
  readonly activity: Activity | null;
}

/** While the reader is at the end, a flood of output drops the oldest items from the page. */
const itemsKept = 300;
const charactersKept = 8_000_000;

/** The open session's transcript: a window of it, kept current with no gap and no repeat. */
export class TranscriptStore {
  readonly state = createStore<TranscriptState>(() => blank(null));
  #isReaderAtEnd = true;
  #sequence = 0;
  /** The changes that came while a read was in flight. Null when none is. */
  #buffered: Change[] | null = null;
  #isLoadingEarlier = false;

  constructor(
    private readonly connection: Connection,
    private readonly operations: Operations,
  ) {}

  get isReaderAtEnd(): boolean {
    return this.#isReaderAtEnd;
  }

  setReaderAtEnd(isAtEnd: boolean): void {
    this.#isReaderAtEnd = isAtEnd;
  }

  show(sessionId: string | null): void {
    if (sessionId === this.state.getState().sessionId) return;
    this.#buffered = null;
    this.state.setState(blank(sessionId));
    if (sessionId) void this.#read(sessionId);
  }

  receive(change: Change): void {
    const { sessionId, items, hasEarlier } = this.state.getState();
    if (change.sessionId !== sessionId) return;
    if (this.#buffered) return void this.#buffered.push(change);
    if (change.sequence <= this.#sequence) return;
    if (change.after > this.#sequence) return void this.#read(sessionId);

    this.#sequence = change.sequence;
    const first = hasEarlier ? (items[0]?.position ?? 0) : 0;
    const merged = merge(
      items,
      change.items.filter(({ position }) => position >= first),
    );
    const kept = this.isReaderAtEnd && merged.length > items.length ? newest(merged) : merged;
    this.state.setState({ items: kept, hasEarlier: hasEarlier || kept.length < merged.length });
  }

  receiveActivity(received: Activity): void {
    const { sessionId, activity } = this.state.getState();
    if (received.sessionId === sessionId)
      this.state.setState({ activity: newer(activity, received) });
  }

  async loadEarlier(): Promise<void> {
    const { sessionId, items, hasEarlier } = this.state.getState();
    const before = items[0]?.position;
    if (!sessionId || !before || !hasEarlier || this.#isLoadingEarlier) return;

    this.#isLoadingEarlier = true;
    const reply = await this.connection.insist('readTranscript', { sessionId, before });
    this.#isLoadingEarlier = false;
    const now = this.state.getState();
    if (!reply.ok || now.sessionId !== sessionId || now.items[0]?.position !== before) return;
    const page = reply.value;
    this.state.setState({ items: [...page.items, ...now.items], hasEarlier: page.hasEarlier });
  }

  async #read(sessionId: string): Promise<void> {
    const buffered: Change[] = [];
    this.#buffered = buffered;
    const reply = await this.connection.insist('readSession', { sessionId });
    if (this.#buffered !== buffered) return;
    this.#buffered = null;
    if (!reply.ok) return this.state.setState({ load: { problem: reply.message } });

    const { transcript, operations, activity } = reply.value;
    for (const operation of operations) this.operations.receive(operation);
    this.#sequence = transcript.sequence;
    this.state.setState({
      load: 'ready',
      items: transcript.items,
      hasEarlier: transcript.hasEarlier,
    });
    this.receiveActivity(activity);
    for (const change of buffered) this.receive(change);
  }
}

function blank(sessionId: string | null): TranscriptState {
  return { sessionId, load: 'loading', items: [], hasEarlier: false, activity: null };
}

function merge(
  items: readonly TranscriptItem[],
  changed: readonly TranscriptItem[],
): TranscriptItem[] {
  const merged = [...items];
  for (const item of changed) {
    const index = merged.findLastIndex(({ position }) => position <= item.position);
    if (merged[index]?.position === item.position) merged[index] = item;
    else merged.splice(index + 1, 0, item);
  }
  return merged;
}

function newest(items: readonly TranscriptItem[]): readonly TranscriptItem[] {
  let characters = 0;
  const cut = items.findLastIndex(({ body }, index) => {
    characters += 'text' in body ? body.text.length : 'output' in body ? body.output.length : 0;
    return characters > charactersKept || items.length - index > itemsKept;
  });
  return items.slice(Math.min(cut + 1, items.length - 1));
}

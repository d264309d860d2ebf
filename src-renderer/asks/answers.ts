import { createStore } from 'zustand/vanilla';
import type { Answer } from '#contract/session';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

/** How long a new card ignores input, so that a double click or a key bounce cannot answer it. */
const settlingMs = 400;

export class Answers {
  readonly state = createStore(() => ({
    /** The id of the request that the Composer's next message will reject, giving a reason. */
    explaining: null as string | null,
    /** A card has just closed, and input that was meant for it may still arrive. */
    isSettling: false,
  }));
  #settling: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  explain(askId: string | null): void {
    this.state.setState({ explaining: askId });
  }

  noteCardGone(): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.state.setState({ isSettling: false }), settlingMs);
    this.state.setState({ isSettling: true });
  }

  /** Returns false if main refused the answer. */
  async give(sessionId: string, askId: string, answer: Answer): Promise<boolean> {
    const reply = this.connection.insist('answerAsk', { sessionId, askId, answer });
    return (await this.toasts.report(reply)) !== undefined;
  }
}

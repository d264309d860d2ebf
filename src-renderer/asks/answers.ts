import { createStore } from 'zustand/vanilla';
import type { Answer } from '#contract/session';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

/** Longer than the gap in a double click or a bounced key, and shorter than reading a card. */
const settlingMs = 400;

/** The user's answers to what a turn has asked. */
export class Answers {
  readonly state = createStore(() => ({
    /** The request whose rejection the Composer's text is to explain. */
    explaining: null as string | null,
    /** A card has just gone, and input that was meant for it may still come. */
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

  /** False if the answer was not taken. */
  async give(sessionId: string, askId: string, answer: Answer): Promise<boolean> {
    const reply = this.connection.insist('answerAsk', { sessionId, askId, answer });
    return (await this.toasts.report(reply)) !== undefined;
  }
}

import type { Answer } from '#contract/session';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

/** The user's answers to what a turn has asked. */
export class Answers {
  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  /** False if the answer was not taken. */
  async give(sessionId: string, askId: string, answer: Answer): Promise<boolean> {
    const reply = this.connection.insist('answerAsk', { sessionId, askId, answer });
    return (await this.toasts.report(reply)) !== undefined;
  }
}

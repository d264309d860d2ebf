import type { Payload } from '#contract/requests';
import type { Connection } from '../base/connection';
import type { DraftEditor } from '../composer/draft-editor';
import type { Library } from '../library/library';
import type { Toasts } from '../ui/toasts';

export class TurnControls {
  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
    private readonly library: Library,
  ) {}

  /** Esc can arrive before a send has started its turn, so wait for pending sends if no turn is running. */
  async stop(editor: DraftEditor): Promise<void> {
    const turn =
      this.#runningTurn(editor) ??
      (await editor.sendsSettled.then(() => this.#runningTurn(editor)));
    if (turn) await this.toasts.report(this.connection.insist('stopTurn', turn));
  }

  stopProcess(sessionId: string, processId: string): void {
    void this.toasts.report(this.connection.once('stopProcess', { sessionId, processId }));
  }

  resume(request: Payload<'resumeTurn'>): void {
    void this.toasts.report(this.connection.insist('resumeTurn', request));
  }

  #runningTurn({ stored: { sessionId } }: DraftEditor): Payload<'stopTurn'> | null {
    const turnId = sessionId && this.library.state.getState().sessions.get(sessionId)?.turnId;
    return sessionId && turnId ? { sessionId, turnId } : null;
  }
}

// Holds this window's questions aside, one for each session. A question is stored nowhere else, so
// a failed question stays in its card. It also returns to the Composer if the Composer is empty.
import { createStore } from 'zustand/vanilla';
import type { Agent } from '#contract/settings';
import {
  asideCommand,
  asideQuestionIn,
  canAnswerAside,
  ownCommandNameIn,
} from '#contract/own-commands';
import type { Connection } from '../base/connection';
import type { DraftEditor } from '../composer/draft-editor';

export type Aside = { readonly id: string; readonly question: string } & (
  | { readonly status: 'asking' }
  | { readonly status: 'answered'; readonly answer: string }
  | { readonly status: 'failed'; readonly problem: string }
);

const command = `/${asideCommand.name}`;

export class Asides {
  /** By session id. */
  readonly state = createStore<Readonly<Record<string, Aside | undefined>>>(() => ({}));

  constructor(private readonly connection: Connection) {}

  /**
   * Asks the question in the Composer, or says why it cannot be asked. Returns false if the text is not
   * meant as a question aside, and so should be sent as a message.
   */
  takeFrom(editor: DraftEditor, agent: Agent | undefined): boolean {
    const question = asideQuestionIn(editor.content.text);
    if (question === null || !ownCommandNameIn(editor.content.text, agent)) return false;
    if (agent && !canAnswerAside(agent)) {
      editor.refuse(
        `Read only cannot be enforced for ${agent.name}, so ${command} needs another agent.`,
      );
    } else if (!editor.stored.sessionId) {
      editor.refuse(`${command} asks about a session. Send a message first.`);
    } else if (!question) {
      editor.refuse(`Type your question after ${command}.`);
    } else {
      void this.ask(editor, question);
    }
    return true;
  }

  /** Replaces the session's earlier question, if it has one. */
  async ask(editor: DraftEditor, question: string): Promise<void> {
    const { sessionId } = editor.stored;
    if (!sessionId) throw new Error('A question aside needs a session.');
    if (asideQuestionIn(editor.content.text) === question) editor.edit({ text: '', caret: 0 });
    this.dismiss(sessionId);
    const id = crypto.randomUUID();
    const show = (aside?: Aside): void => this.state.setState({ [sessionId]: aside });
    show({ id, question, status: 'asking' });

    const { profile } = editor.content;
    const reply = await this.connection.once('askAside', {
      asideId: id,
      sessionId,
      profile,
      question,
    });
    if (this.state.getState()[sessionId]?.id !== id) return;
    if (reply.ok) return show({ id, question, status: 'answered', answer: reply.value });
    if (reply.reason === 'not_running') return show(undefined);

    show({ id, question, status: 'failed', problem: reply.message });
    const text = `${command} ${question}`;
    if (editor.content.text === '') editor.edit({ text, caret: text.length });
  }

  dismiss(sessionId: string): void {
    const aside = this.state.getState()[sessionId];
    this.state.setState({ [sessionId]: undefined });
    if (aside?.status === 'asking') {
      void this.connection.insist('dismissAside', { asideId: aside.id });
    }
  }
}

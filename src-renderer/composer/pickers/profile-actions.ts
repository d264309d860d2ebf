import { createStore } from 'zustand/vanilla';
import { withChoice, type PermissionMode } from '#contract/profile';
import type { Connection } from '../../base/connection';
import type { Toasts } from '../../ui/toasts';
import type { DraftEditor } from '../draft-editor';

/** What the pickers change besides the draft, and the asking of an agent for its options. */
export class Picks {
  /** By agent: that it is being asked, or why it did not answer. */
  readonly inquiries = createStore<Readonly<Record<string, { problem: string | null }>>>(
    () => ({}),
  );

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  /** A session's mode is its own and takes hold at once. Only a new session's waits in the draft. */
  async setPermissionMode(editor: DraftEditor, mode: PermissionMode): Promise<void> {
    if (!editor.stored.sessionId) {
      editor.edit({ profile: { ...editor.content.profile, permissionMode: mode } });
      // The draft's first send may be on its way. The pick is then meant for the new session.
      await editor.flush();
    }
    const { sessionId } = editor.stored;
    if (!sessionId) return;
    await this.toasts.report(this.connection.once('setPermissionMode', { sessionId, mode }));
  }

  /** An option is one agent's, so choosing one settles the agent too. */
  choose(editor: DraftEditor, agent: string | null, key: string, value: string): void {
    editor.edit({ profile: withChoice({ ...editor.content.profile, agent }, key, value) });
    const { sessionId } = editor.stored;
    if (sessionId) {
      void this.toasts.report(this.connection.once('chooseAnew', { sessionId, key, value }));
    }
  }

  revoke(sessionId: string, grantId: string): void {
    void this.toasts.report(this.connection.once('revokeGrant', { sessionId, grantId }));
  }

  /** Asks an agent for its options. After a failure, it does so again only if the user `insists`. */
  async learnOffer({ id: draftId }: DraftEditor, agentId: string, insists: boolean): Promise<void> {
    const earlier = this.inquiries.getState()[agentId];
    if (earlier && !(insists && earlier.problem)) return;
    this.inquiries.setState({ [agentId]: { problem: null } });
    const reply = await this.connection.once('learnOffer', { draftId, agentId });
    if (!reply.ok) this.inquiries.setState({ [agentId]: { problem: reply.message } });
  }
}

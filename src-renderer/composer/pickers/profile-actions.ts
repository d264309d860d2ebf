import { createStore } from 'zustand/vanilla';
import { withChoice, type PermissionMode } from '#contract/profile';
import type { Connection } from '../../base/connection';
import type { Toasts } from '../../ui/toasts';
import type { DraftEditor } from '../draft-editor';

export class ProfileActions {
  /** An agent has an entry once its options were requested. `problem` is set if that request failed. */
  readonly inquiries = createStore<Readonly<Record<string, { problem: string | null }>>>(
    () => ({}),
  );
  readonly #fetches = new Map<string, Promise<void>>();

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  /** An existing session's mode changes at once. Without a session, the mode is saved in the draft. */
  async setPermissionMode(editor: DraftEditor, mode: PermissionMode): Promise<void> {
    if (!editor.stored.sessionId) {
      editor.edit({ profile: { ...editor.content.profile, permissionMode: mode } });
      // The first send may be in flight. If so, the mode must be set on the session that it creates.
      await editor.flush();
    }
    const { sessionId } = editor.stored;
    if (!sessionId) return;
    await this.toasts.report(this.connection.once('setPermissionMode', { sessionId, mode }));
  }

  /** Options belong to one agent, so choosing an option also fixes the draft's agent. */
  choose(editor: DraftEditor, agent: string | null, key: string, value: string): void {
    editor.edit({ profile: withChoice({ ...editor.content.profile, agent }, key, value) });
    const { sessionId } = editor.stored;
    if (sessionId) {
      void this.toasts.report(this.connection.once('recordChoice', { sessionId, key, value }));
    }
  }

  revoke(sessionId: string, grantId: string): void {
    void this.toasts.report(this.connection.once('revokeGrant', { sessionId, grantId }));
  }

  /** Fetches an agent's options once. A failed request is repeated only if `insists` is true. */
  async fetchAgentOptions(
    { id: draftId }: DraftEditor,
    agentId: string,
    insists: boolean,
  ): Promise<void> {
    const earlier = this.inquiries.getState()[agentId];
    if (earlier && !(insists && earlier.problem)) return this.#fetches.get(agentId);
    this.inquiries.setState({ [agentId]: { problem: null } });
    const fetching = this.connection
      .once('fetchAgentOptions', { draftId, agentId })
      .then((reply) => {
        if (!reply.ok) this.inquiries.setState({ [agentId]: { problem: reply.message } });
      });
    this.#fetches.set(agentId, fetching);
    return fetching;
  }
}

import type { Choice } from '#contract/session';
import type { Connection } from '../base/connection';
import type { Navigation } from '../navigation/navigation';
import type { DraftEditor } from './draft-editor';

export class Drafting {
  constructor(
    private readonly connection: Connection,
    private readonly navigation: Navigation,
  ) {}

  keepForLater(editor: DraftEditor): Promise<void> {
    return this.navigation.go(async () => {
      if (!(await editor.flush())) return null;
      const reply = await this.connection.insist('keepDraft', { draftId: editor.id });
      if (!reply.ok) editor.refuse(reply.message);
      return reply.ok ? { draftId: reply.value.id } : null;
    });
  }

  /** A discarded kept draft leaves the sidebar, so the page then shows the workspace's active draft. */
  async discard(editor: DraftEditor, confirm: () => Promise<boolean>): Promise<void> {
    const hasMovedOn = this.navigation.watch();
    const wasDiscarded = await confirm();
    const { role, workspaceId } = editor.stored;
    const isStillShown = !hasMovedOn() && editor.id === this.navigation.draft?.id;
    if (wasDiscarded && role === 'kept' && isStillShown) {
      await this.navigation.newSession(workspaceId);
    }
  }

  /** Suggestions for `@`. A failed search suggests nothing, and the next key tries again. */
  async findFiles({ id: draftId }: DraftEditor, query: string): Promise<readonly string[]> {
    const reply = await this.connection.once('findFiles', { draftId, query });
    return reply.ok ? reply.value : [];
  }

  async listCommands({ id: draftId }: DraftEditor, agentId: string): Promise<readonly Choice[]> {
    const reply = await this.connection.once('listCommands', { draftId, agentId });
    return reply.ok ? reply.value : [];
  }

  /** Returns the prompts newest first, without duplicates. */
  async earlierPrompts(): Promise<string[]> {
    const reply = await this.connection.insist('listPrompts', {});
    return reply.ok ? [...new Set(reply.value.map(({ text }) => text))].filter(Boolean) : [];
  }
}

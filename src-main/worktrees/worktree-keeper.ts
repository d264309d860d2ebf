import type { Attachment } from '#contract/attachment';
import type { StoredCheckpoint } from '../checkpoints/checkpoint';
import type { FolderProvider } from '../controller/dispatch/folder-provider';
import type { HostFolder } from '../hosts/host';
import type { Journal } from '../transcript/journal';
import type { WorktreeParts } from './worktree-parts';

const load = () => import('./create/ensure-worktree');

/** Prepares worktrees for turns. It loads the code that creates them only for a session that has one. */
export class WorktreeKeeper implements FolderProvider {
  constructor(private readonly parts: WorktreeParts & { readonly journal: Journal }) {}

  async provide(sessionId: string, stopped?: AbortSignal): Promise<StoredCheckpoint | undefined> {
    const { worktrees, journal } = this.parts;
    const worktree = worktrees.ofSession(sessionId);
    if (!worktree) return undefined;
    const { notes, start } = await (await load()).provide(this.parts, worktree.id, stopped);
    for (const text of notes) {
      journal.notice(sessionId, 'info', text);
    }
    return start;
  }

  async ownAttachments(
    sessionId: string,
    folder: HostFolder,
    attachments: readonly Attachment[],
  ): Promise<readonly Attachment[]> {
    const worktree = this.parts.worktrees.ofSession(sessionId);
    if (!worktree?.site) return attachments;
    const { ownAttachment } = await load();
    const own: Attachment[] = [];
    for (const one of attachments) {
      own.push(await ownAttachment(this.parts, { ...worktree, site: worktree.site }, folder, one));
    }
    return own;
  }

  async ownBriefing(sessionId: string, briefing: string | null): Promise<string | null> {
    const worktree = this.parts.worktrees.ofSession(sessionId);
    if (!worktree || !briefing) return briefing;
    return (await load()).withOwnPaths(this.parts, worktree, briefing);
  }
}

import type { Attachment } from '#contract/attachment';
import type { StoredCheckpoint } from '../checkpoints/checkpoint';
import type { HostFolder } from '../hosts/host';
import type { Journal } from '../transcript/journal';
import type { MakingParts } from './create/create-worktree';

const load = () => import('./create/ensure-worktree');

/** What a turn needs done if its session has a worktree. The code for that is loaded only then. */
export class WorktreeKeeper {
  constructor(private readonly parts: MakingParts & { readonly journal: Journal }) {}

  /**
   * Makes it, brings it back, or checks it. It throws with the cause and a way on. Returns its first
   * checkpoint if that was taken just now.
   */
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

  /** With each link to a file of the project turned to the worktree's own. */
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

  /** A fork's transcript names the files that its parent worked on. */
  async ownBriefing(sessionId: string, briefing: string | null): Promise<string | null> {
    const worktree = this.parts.worktrees.ofSession(sessionId);
    if (!worktree || !briefing) return briefing;
    return (await load()).withOwnPaths(this.parts, worktree, briefing);
  }
}

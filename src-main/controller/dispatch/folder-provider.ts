import type { Attachment } from '#contract/attachment';
import type { StoredCheckpoint } from '../../checkpoints/checkpoint';
import type { HostFolder } from '../../hosts/host';

/** Makes a session's folder ready for a turn. `worktrees/` implements this, and does nothing for other folders. */
export interface FolderProvider {
  /**
   * Creates, restores or checks the session's worktree, and throws with the cause and a remedy if it cannot.
   * Returns the worktree's first checkpoint if that was taken just now.
   */
  provide(sessionId: string, stopped?: AbortSignal): Promise<StoredCheckpoint | undefined>;
  /** Redirects each attached link to a project file so that it points at the worktree's copy. */
  ownAttachments(
    sessionId: string,
    folder: HostFolder,
    attachments: readonly Attachment[],
  ): Promise<readonly Attachment[]>;
  /** Rewrites a briefing to this worktree's paths, since a fork's transcript names its parent's files. */
  ownBriefing(sessionId: string, briefing: string | null): Promise<string | null>;
}

import type { Draft } from '#contract/draft';
import type { WorktreePlan } from '#contract/worktree';

/** What the queue needs to know about worktrees. `worktrees/set-ups.ts` implements this. */
export interface WorktreeSetUps {
  /** The worktree that a draft's first message asks for, if any. */
  planFor(draft: Draft): WorktreePlan | null;
  /** The set-up command of the session's project. */
  commandFor(sessionId: string): string | undefined;
  /** That command, if it has to run before the session's next message. */
  owedBy(sessionId: string): string | undefined;
  noteStarted(sessionId: string): void;
  noteSucceeded(sessionId: string): void;
  /** A message has been sent, so from now on what changes in the worktree is the session's work. */
  noteMessage(sessionId: string): void;
}

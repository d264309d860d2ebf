import type { Draft } from '#contract/draft';
import type { WorktreePlan } from '#contract/worktree';

/** What the queue needs to know about worktrees. `worktrees/set-ups.ts` implements this. */
export interface WorktreeSetUps {
  /** The worktree that a draft's first message asks for, if any. */
  planFor(draft: Draft): WorktreePlan | null;
  commandFor(sessionId: string): string | undefined;
  /** The set-up command, if it still has to run before the session's next message. */
  owedBy(sessionId: string): string | undefined;
  noteStarted(sessionId: string): void;
  noteSucceeded(sessionId: string): void;
  /** Notes that a message was sent, so later changes in the worktree count as the session's work. */
  noteMessage(sessionId: string): void;
}

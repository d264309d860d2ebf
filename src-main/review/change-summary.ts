import type { TurnChanges } from '#contract/changes';
import { previewOf } from '#contract/draft';
import {
  blankSummary,
  type ChangeSummary,
  type LineTotals,
  type ReviewedTurn,
} from '#contract/review';
import { standaloneWorkspaceId } from '#contract/session';
import { opensTurn } from '#contract/transcript';
import { branchWithoutGit } from '../git/head-file';
import { changesKey, messageKey } from '../transcript/projection';
import { findReviewContext, type ReviewParts } from './review-context';

/** Gathers what the session's header shows, without running git or connecting to a host. */
export async function summarizeChanges(
  parts: ReviewParts,
  draftId: string,
): Promise<ChangeSummary> {
  const context = findReviewContext(parts, draftId);
  if (!context) return blankSummary;
  const { folder, sessionId } = context;
  const isReachable = parts.hosts.isReachable(folder.host);
  const branch = isReachable ? await branchWithoutGit(folder).catch(() => null) : null;
  // The agent may have switched branches. The sidebar shows the stored branch name, so update that name.
  const worktree = sessionId && parts.worktrees.ofSession(sessionId);
  if (worktree && branch && branch !== worktree.branch && worktree.state === 'present') {
    parts.worktrees.update(worktree.id, { branch });
  }
  if (!sessionId) return { ...blankSummary, branch };
  const retriable =
    context.workspaceId === standaloneWorkspaceId ? [] : parts.changeSets.begunAtCommit(sessionId);
  const isGone =
    !!worktree && isReachable && !branch && !(await folder.host.disk.kindOf(folder.cwd));
  return { branch, turns: turnsOf(parts, sessionId), retriable, isGone };
}

function turnsOf({ changeSets, journal, catalog }: ReviewParts, sessionId: string): ReviewedTurn[] {
  const runningId = catalog.find(sessionId)?.turnId;
  return changeSets.idsWithChanges(sessionId).flatMap(({ id: turnId, isOpen }) => {
    const message = journal.item(sessionId, messageKey(turnId))?.body;
    const card = journal.item(sessionId, changesKey(turnId))?.body;
    // A turn that has just ended is listed only after its closing checkpoint shows that it changed something.
    if (!message || !opensTurn(message) || (isOpen && turnId !== runningId)) return [];
    const totals = card?.type === 'changes' ? standing(card) : { added: 0, removed: 0 };
    return {
      turnId,
      message: previewOf({ attachments: [], ...message }),
      isRunning: isOpen === 1,
      ...totals,
    };
  });
}

function standing(card: TurnChanges): LineTotals {
  if (card.undone === card.count) return { added: 0, removed: 0 };
  const undone = card.files.filter(({ isUndone }) => isUndone);
  const left = (count: keyof LineTotals): number =>
    undone.reduce((total, file) => total - (file[count] ?? 0), card[count]);
  return { added: left('added'), removed: left('removed') };
}

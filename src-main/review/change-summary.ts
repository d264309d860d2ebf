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
import type { ChangeSets } from '../checkpoints/change-sets';
import { branchWithoutGit } from '../git/head-file';
import type { Hosts } from '../hosts/hosts';
import type { Catalog } from '../sessions/catalog';
import type { Worktrees } from '../sessions/worktree-records';
import type { Journal } from '../transcript/journal';
import { changesKey, messageKey } from '../transcript/projection';
import { findPlace, type PlaceParts } from './place';

export interface ChangeSummaryParts extends PlaceParts {
  readonly hosts: Hosts;
  readonly changeSets: ChangeSets;
  readonly journal: Journal;
  readonly catalog: Catalog;
  readonly worktrees: Worktrees;
}

/** What the header shows. It runs no git, and connects to no host. */
export async function summarizeChanges(
  parts: ChangeSummaryParts,
  draftId: string,
): Promise<ChangeSummary> {
  const place = findPlace(parts, draftId);
  if (!place) return blankSummary;
  const { folder, sessionId } = place;
  const isReachable = parts.hosts.isReachable(folder.host);
  const branch = isReachable ? await branchWithoutGit(folder).catch(() => null) : null;
  // An agent may have switched branches, and the sidebar shows the stored one.
  const worktree = sessionId && parts.worktrees.ofSession(sessionId);
  if (worktree && branch && branch !== worktree.branch && worktree.state === 'present') {
    parts.worktrees.update(worktree.id, { branch });
  }
  if (!sessionId) return { ...blankSummary, branch };
  const retriable =
    place.workspaceId === standaloneWorkspaceId ? [] : parts.changeSets.begunAtCommit(sessionId);
  const isGone =
    !!worktree && isReachable && !branch && !(await folder.host.disk.kindOf(folder.cwd));
  return { branch, turns: turnsOf(parts, sessionId), retriable, isGone };
}

function turnsOf(
  { changeSets, journal, catalog }: ChangeSummaryParts,
  sessionId: string,
): ReviewedTurn[] {
  const runningId = catalog.find(sessionId)?.turnId;
  return changeSets.idsWithChanges(sessionId).flatMap(({ id: turnId, isOpen }) => {
    const message = journal.item(sessionId, messageKey(turnId))?.body;
    const card = journal.item(sessionId, changesKey(turnId))?.body;
    // One that has just ended is listed once it is known to have changed something.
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

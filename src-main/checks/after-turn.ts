// What follows a turn: its check, then a fix attempt, the next message, or the user.
import { randomUUID } from 'node:crypto';
import type { CheckResult } from '#contract/checks';
import { isCounted } from '../checkpoints/change-sets';
import type { TurnRequest } from '../controller/turn/turn-request';
import { describeError } from '../database/storage-failure';
import type { FolderOwner } from '../sessions/session-folders';
import { settingsFor, targetOf, type CheckParts, type CheckTarget } from './check-parts';
import { check, refreshStatus, resultAt, showStatus, viewOf } from './checking';
import { fixMessage } from './notes';

/** A user's message, and the fix attempts that have followed it. */
export interface Chain {
  attempts: number;
  isOver: boolean;
  /** Whether the check is known to have failed before the user's message. Unset until the first turn has ended. */
  hadFailed?: boolean;
}

/** The check that follows a turn. The session's queue waits for it. */
export interface FollowUp {
  readonly stop: AbortController;
  /** The user or the agent has moved on, so the queue is left as it is, whatever the check gave. */
  isOvertaken: boolean;
}

interface Automatic {
  readonly followUp: FollowUp;
  readonly chain: Chain;
}

export async function afterTurn(
  parts: CheckParts,
  owner: FolderOwner,
  request: TurnRequest,
  automatic: Automatic | null,
): Promise<void> {
  const { folders, folderLocks, checkRuns } = parts;
  const folder = folders.of(owner);
  if (folder) await folderLocks.settled(folder);
  const isSentBack =
    automatic &&
    (await checkTurn(parts, owner, request, automatic).catch((error: unknown) =>
      askUser(parts, request, automatic, describeError(error)),
    ));
  if (checkRuns.isClosed) return;
  if (!isSentBack) return refreshStatus(parts, owner);

  // The fix attempt makes a check due for this session only. The folder's other sessions show the failure.
  showStatus(parts, owner, 'failed', 'due');
}

/** Returns true if the failure has gone back to the agent. */
async function checkTurn(
  parts: CheckParts,
  owner: FolderOwner,
  request: TurnRequest,
  automatic: Automatic,
): Promise<boolean> {
  const { followUp, chain } = automatic;
  const { sessionId, id, origin } = request;
  if (parts.turns.find({ sessionId, id })?.outcome !== 'completed') {
    chain.isOver = true;
    return false;
  }

  const target = targetOf(parts, owner);
  const turn = parts.changeSets.findTurn({ sessionId, id });
  if (turn) chain.hadFailed ??= (await resultAt(parts, target, turn.opening))?.hasPassed === false;
  // A turn with no change set had no checkpoint, and may have changed anything.
  if (turn && !turn.entries.some(isCounted)) {
    if (
      origin.kind !== 'message' ||
      !origin.fix ||
      (await viewOf(parts, owner))?.status === 'passed'
    ) {
      return false;
    }
    return askUser(
      parts,
      request,
      automatic,
      'The fix attempt changed no file, so the check still fails.',
    );
  }

  const result = await check(parts, target, followUp.stop);
  if (result?.hasPassed) return false;
  if (!result) {
    return askUser(
      parts,
      request,
      automatic,
      parts.checkRuns.lastRuns.get(target.folderId)?.problem ?? 'The check gave no result.',
    );
  }

  const { checkAfterTurn, fixAttempts } = settingsFor(parts, owner.workspaceId);
  const most = checkAfterTurn ? fixAttempts : 0;
  if (chain.isOver || followUp.stop.signal.aborted || chain.attempts >= most) {
    const tries =
      chain.attempts > 0
        ? ` after ${chain.attempts === 1 ? 'one fix attempt' : `${chain.attempts} fix attempts`}`
        : '';
    return askUser(
      parts,
      request,
      automatic,
      `The check failed${tries}. ${result.note ?? ''}`.trim(),
    );
  }
  sendBack(parts, target, request, result, { attempt: ++chain.attempts, of: most });
  return true;
}

/** The fix attempt is an ordinary message, which goes ahead of those that are queued. */
function sendBack(
  parts: CheckParts,
  { command }: CheckTarget,
  { sessionId, profile }: TurnRequest,
  result: CheckResult,
  fix: { attempt: number; of: number },
): void {
  const { database, operations, checkRecords } = parts;
  const snapshot = {
    text: fixMessage(command, checkRecords.outputOf(result.id)),
    attachments: [],
    profile,
    fix,
  };
  database.transaction('synced', () =>
    operations.putFirst([operations.enqueue(randomUUID(), sessionId, snapshot, null)]),
  );
}

/** Ends the loop, and says why. The queued messages are held, unless the failure is older than the user's message. */
function askUser(
  parts: CheckParts,
  { sessionId }: TurnRequest,
  { followUp, chain }: Automatic,
  why: string,
): false {
  const { database, operations, journal, catalog, checkRuns } = parts;
  if (followUp.isOvertaken || checkRuns.isClosed) return false;
  chain.isOver = true;
  database.transaction('written', () => {
    const holds = !chain.hadFailed && operations.queueOf(sessionId).length > 0;
    if (holds) operations.holdQueue(sessionId);
    journal.notice(sessionId, 'warning', holds ? `${why} The queued messages are held.` : why);
    catalog.change(sessionId, { isUnread: true });
  });
  return false;
}

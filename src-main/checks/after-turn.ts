// Runs the check after a turn, and then sends a fix attempt, releases the queue, or hands over to the user.
import { randomUUID } from 'node:crypto';
import type { CheckResult } from '#contract/checks';
import { isBlank } from '#contract/draft';
import { isCounted } from '../checkpoints/change-sets';
import type { TurnRequest } from '../controller/turn/turn-request';
import { describeError } from '../database/storage-failure';
import { commandLineOf, type TurnOrigin } from '../runtimes/turn-origin';
import type { FolderOwner } from '../sessions/session-folders';
import { settingsFor, targetOf, type CheckParts, type CheckTarget } from './check-parts';
import { refreshStatus, showStatus, viewOf } from './check-status';
import { fixMessage } from './notes';
import { check, resultAt } from './run-check';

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
  /** The user or the agent has started new work, so the check's result no longer affects the queue. */
  isOvertaken: boolean;
}

interface Automatic {
  readonly followUp: FollowUp;
  readonly chain: Chain;
  /** These sessions have to be checked even if no more files change. */
  readonly owed: Set<string>;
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

/** Returns true if the failure was sent back to the agent as a fix attempt. */
async function checkTurn(
  parts: CheckParts,
  owner: FolderOwner,
  request: TurnRequest,
  automatic: Automatic,
): Promise<boolean> {
  const { followUp, chain, owed } = automatic;
  const { sessionId, id, origin } = request;
  if (parts.turns.find({ sessionId, id })?.outcome !== 'completed') {
    chain.isOver = true;
    owed.delete(sessionId);
    return false;
  }

  const target = targetOf(parts, owner);
  const turn = parts.changeSets.findTurn({ sessionId, id });
  if (turn) chain.hadFailed ??= (await resultAt(parts, target, turn.opening))?.hasPassed === false;
  // A turn with no change set had no checkpoint, and may have changed anything.
  const hasChanged = !turn || turn.entries.some(isCounted);
  if (!hasChanged && !(await takeOwedCheck(parts, target, request, owed))) {
    const isFix =
      origin.kind === 'message' && (origin.fix ?? (isResume(origin) && chain.attempts > 0));
    if (!isFix || (await viewOf(parts, owner))?.status === 'passed') return false;
    return askUser(
      parts,
      request,
      automatic,
      'The fix attempt changed no file, so the check still fails.',
    );
  }

  // After a question or a command, the user decides what to do about the failure of earlier work.
  if (commandLineOf(origin) !== null || (!hasChanged && !carriesOn(origin))) chain.isOver = true;
  owed.add(sessionId);
  const result = await check(parts, target, followUp.stop);
  if (!followUp.isOvertaken) owed.delete(sessionId);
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
    return askUser(parts, request, automatic, describeFailure(parts, request, result, chain));
  }
  sendBack(parts, target, request, result, { attempt: ++chain.attempts, of: most });
  return true;
}

function isResume(origin: TurnOrigin): boolean {
  return origin.kind === 'message' && isBlank(origin.message);
}

function carriesOn(origin: TurnOrigin): boolean {
  return origin.kind === 'agent' || isResume(origin);
}

/**
 * Whether a turn that changed no file has to be checked. If so, or if there is a result by now, the check is
 * no longer owed.
 *
 * A wake-up or a resume carries on earlier work. If that work's check was ended by the wake-up, or never began
 * because its turn was cut short, then this turn has to be checked even if it has changed nothing itself.
 * A check that the user's message ended runs once no other message is due, so that the message does not wait for it.
 */
async function takeOwedCheck(
  parts: CheckParts,
  target: CheckTarget,
  { sessionId, origin }: TurnRequest,
  owed: Set<string>,
): Promise<boolean> {
  const wasEnded = owed.has(sessionId);
  if (carriesOn(origin) && wasEnded) return true;
  const isLastDue = parts.operations
    .queueOf(sessionId)
    .every(({ notBefore }) => (notBefore ?? 0) > Date.now());
  if (!carriesOn(origin) && !(wasEnded && isLastDue)) return false;
  owed.delete(sessionId);
  const [changed] = parts.changeSets.turnsWithChanges(sessionId, 1);
  return changed?.storeId === target.storeId && !(await resultAt(parts, target, changed.last));
}

/**
 * The failure and its note already show above the Composer. So the transcript mentions the failure only to
 * explain why the fix attempts ended, why the queue is held, or why the queue goes on.
 */
function describeFailure(
  { operations }: CheckParts,
  { sessionId }: TurnRequest,
  { note }: CheckResult,
  { attempts, hadFailed }: Chain,
): string | null {
  if (attempts > 0) {
    return `The check failed after ${attempts === 1 ? 'one fix attempt' : `${attempts} fix attempts`}.`;
  }
  if (operations.queueOf(sessionId).length === 0) return null;
  return hadFailed ? `The check failed. ${note ?? ''}`.trim() : 'The check failed.';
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

/**
 * Ends the fix loop with a notice. The queued messages are held, unless the check was already
 * failing before the user's message.
 */
function askUser(
  parts: CheckParts,
  { sessionId }: TurnRequest,
  { followUp, chain }: Automatic,
  why: string | null,
): false {
  const { database, operations, journal, catalog, checkRuns } = parts;
  if (followUp.isOvertaken || checkRuns.isClosed) return false;
  chain.isOver = true;
  database.transaction('written', () => {
    const holds = !chain.hadFailed && operations.queueOf(sessionId).length > 0;
    if (holds) operations.holdQueue(sessionId);
    if (why) {
      journal.notice(sessionId, 'warning', holds ? `${why} The queued messages are held.` : why);
    }
    catalog.change(sessionId, { isUnread: true });
  });
  return false;
}

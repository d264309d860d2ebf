import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { FolderLocks } from '../checkpoints/folder-locks';
import { checkReadyOn, type Checkout } from '../git/branch';
import type { HostFolder } from '../hosts/host';
import { viewOf } from '../operations/operation-store';
import { runAsTurn, type SenderParts } from '../operations/sender';
import type { Script } from '../runtimes/shell/script';
import { getReviewContext, type ReviewParts } from '../review/review-context';

export interface PublishingParts extends SenderParts, Pick<ReviewParts, 'drafts' | 'folders'> {
  readonly folderLocks: FolderLocks;
}

export interface Run extends Omit<Script, 'branch'> {
  /** The command that the transcript shows. Run as a `!` command, it must do no more than the steps do. */
  readonly line: string;
}

/** Runs the commands from `plan` as a shell turn. A repeated request returns the existing operation. */
export async function runOnBranch<Planned extends Run | null>(
  parts: PublishingParts,
  { requestId, draftId, branch }: Payload<'push'>,
  plan: (folder: HostFolder, checkout: Checkout) => Planned | Promise<Planned>,
): Promise<Operation | Exclude<Planned, Run>> {
  const repeated = parts.operations.byRequest(requestId);
  if (repeated) return viewOf(repeated);

  const { folder, workspaceId, sessionId, startBranch } = getReviewContext(parts, draftId);
  const checkIdle = (): void => {
    // If the command were queued behind a running turn, it could commit changes that the user has not seen.
    const isBusy = sessionId && parts.dispatcher.runningTurn(sessionId);
    if (isBusy || parts.folderLocks.running(folder).length > 0) {
      throw new Refused('conflict', 'A turn is running in this folder. Wait for it, or stop it.');
    }
  };
  checkIdle();
  const checkout = await checkReadyOn(folder, branch, startBranch);

  const planned = await plan(folder, checkout);
  if (!planned) return planned as Exclude<Planned, Run>;
  if (!parts.operations.byRequest(requestId)) checkIdle();
  const { line, ...script } = planned;
  return runAsTurn(parts, { requestId, workspaceId, sessionId }, line, { ...script, branch });
}

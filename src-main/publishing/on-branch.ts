import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { FolderLocks } from '../checkpoints/folder-locks';
import { checkReadyOn, type Checkout } from '../git/branch';
import type { HostFolder } from '../hosts/host';
import { viewOf } from '../operations/operation-store';
import { runAsTurn, type SenderParts } from '../operations/sender';
import type { Script } from '../runtimes/shell/script';
import { getPlace, type PlaceParts } from '../review/place';

export interface PublishingParts extends SenderParts, PlaceParts {
  readonly folderLocks: FolderLocks;
}

export interface Run extends Omit<Script, 'branch'> {
  /** What the transcript shows. Typed as a `!` command, it does no more than the steps. */
  readonly line: string;
}

/** Runs what `plan` makes of the repository as a shell turn. A repeated request gets the first one's. */
export async function runOnBranch<Planned extends Run | null>(
  parts: PublishingParts,
  { requestId, draftId, branch }: Payload<'push'>,
  plan: (folder: HostFolder, checkout: Checkout) => Planned | Promise<Planned>,
): Promise<Operation | Exclude<Planned, Run>> {
  const repeated = parts.operations.byRequest(requestId);
  if (repeated) return viewOf(repeated);

  const { folder, workspaceId, sessionId, began } = getPlace(parts, draftId);
  const checkIdle = (): void => {
    // Queued behind a turn, it would take files that the user has not seen.
    const isBusy = sessionId && parts.dispatcher.runningTurn(sessionId);
    if (isBusy || parts.folderLocks.running(folder).length > 0) {
      throw new Refused('conflict', 'A turn is running in this folder. Wait for it, or stop it.');
    }
  };
  checkIdle();
  const checkout = await checkReadyOn(folder, branch, began);

  const planned = await plan(folder, checkout);
  if (!planned) return planned as Exclude<Planned, Run>;
  if (!parts.operations.byRequest(requestId)) checkIdle();
  const { line, ...script } = planned;
  return runAsTurn(parts, { requestId, workspaceId, sessionId }, line, { ...script, branch });
}

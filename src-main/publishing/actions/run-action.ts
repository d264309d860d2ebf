import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import { checkReadyOn, type Checkout } from '../../git/branch';
import { literalPathspecs, pathspecsFromStdin } from '../../git/pathspecs';
import type { HostFolder } from '../../hosts/host';
import { viewOf } from '../../operations/operation-store';
import { runAsTurn } from '../../operations/sender';
import { getReviewContext, type ReviewContext } from '../../review/review-context';
import type { Script, Step } from '../../runtimes/shell/script';
import type { PublishingParts } from '../publishing-parts';

export interface Action extends Script {
  /** The command that the transcript shows. Run as a `!` command, it must do no more than the steps do. */
  readonly line: string;
}

interface ActionRequest {
  readonly requestId: string;
  readonly draftId: string;
}

/** Nobody could answer a prompt or close an editor, so these variables make git and `gh` go without. */
const env = { GIT_TERMINAL_PROMPT: '0', GH_PROMPT_DISABLED: '1', GIT_EDITOR: 'true' };

export function stepOf(command: 'git' | 'gh', ...args: string[]): Step {
  return { command, args, env };
}

/** A git command on exactly these paths. */
export function gitOn(paths: readonly string[], ...args: string[]): Step {
  return { ...stepOf('git', ...args, ...pathspecsFromStdin), input: literalPathspecs(paths) };
}

/**
 * Runs the action from `plan` as a turn of the draft's session. A draft with no session runs it by itself,
 * and gets null. A repeated request runs nothing.
 */
export async function runAction(
  parts: PublishingParts,
  { requestId, draftId }: ActionRequest,
  plan: (context: ReviewContext) => Promise<Action | null>,
): Promise<Operation | null> {
  const { operations, draftActions, dispatcher, folderLocks } = parts;
  const repeated = operations.byRequest(requestId);
  if (repeated || draftActions.hasRun(requestId)) return repeated ? viewOf(repeated) : null;

  const context = getReviewContext(parts, draftId);
  const { folder, workspaceId, sessionId } = context;
  const checkIdle = (): void => {
    // If the action were queued behind a running turn, it could take changes that the user has not seen.
    const isBusy = sessionId
      ? dispatcher.runningTurn(sessionId)
      : draftActions.isRunning(workspaceId);
    if (isBusy || folderLocks.running(folder).length > 0) {
      throw new Refused('conflict', 'A turn is running in this folder. Wait for it, or stop it.');
    }
  };
  checkIdle();
  const action = await plan(context);
  if (!action || draftActions.hasRun(requestId)) return null;
  if (!operations.byRequest(requestId)) checkIdle();
  const { line, ...script } = action;
  if (sessionId) return runAsTurn(parts, { requestId, workspaceId, sessionId }, line, script);
  draftActions.start({ id: requestId, workspaceId, folder, line, script });
  return null;
}

/** Like `runAction`, for an action that needs the folder to be on the branch that the user saw. */
export function runOnBranch(
  parts: PublishingParts,
  request: ActionRequest & { readonly branch: string; readonly head?: string },
  plan: (
    folder: HostFolder,
    checkout: Checkout,
    context: ReviewContext,
  ) => Promise<Omit<Action, 'branch'> | null>,
): Promise<Operation | null> {
  const { branch, head } = request;
  return runAction(parts, request, async (context) => {
    const checkout = await checkReadyOn(context.folder, branch, context.startBranch);
    if (head && head !== checkout.head) {
      throw new Refused('conflict', `${branch} has moved since it was shown. Look at it again.`);
    }
    const action = await plan(context.folder, checkout, context);
    if (!action) return null;
    const refs = {
      ...action.refs,
      ...(checkout.head && { [`refs/heads/${branch}`]: checkout.head }),
    };
    return { ...action, branch, refs };
  });
}

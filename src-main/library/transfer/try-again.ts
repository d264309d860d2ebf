import { randomUUID } from 'node:crypto';
import { previewOf } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Session } from '#contract/session';
import { defaultWorktreePlan } from '#contract/worktree';
import { turnsFrom } from '../../undo/targets';
import { offerWorktree } from '../../worktrees/source-repository';
import { describeError } from '../../database/storage-failure';
import { resolved } from '../../git/worktrees';
import type { LibraryParts } from '../library-parts';
import { fork } from './fork';
import type { TransferParts } from './transfer-parts';

export type TryAgainParts = TransferParts &
  Pick<LibraryParts, 'changeSets' | 'stores' | 'worktrees' | 'keeper'>;

/** Forks a session into a new worktree with the files and HEAD from before a turn, and drafts its message. */
export async function tryAgainInWorktree(
  parts: TryAgainParts,
  { sessionId, position }: Payload<'tryAgainInWorktree'>,
): Promise<Session> {
  const { catalog, journal, changeSets, stores, folders, worktrees, drafts, keeper } = parts;
  const { workspaceId } = catalog.get(sessionId);
  const message = turnsFrom(journal, sessionId, position).at(-1);
  const turn = message?.turnId && changeSets.findTurn({ sessionId, id: message.turnId });
  if (!turn) {
    throw new Refused(
      'not_found',
      'That turn has no checkpoint, so its files cannot be recreated.',
    );
  }

  const project = folders.of({ workspaceId, sessionId: null });
  if (!project) throw new Refused('invalid', 'Only a project’s sessions can have a worktree.');
  const { obstacle } = await offerWorktree(project, false);
  if (obstacle) throw new Refused('invalid', obstacle);
  const { opening, storeId } = turn;
  const head = opening.head && (await resolved(project, `${opening.head}^{commit}`));
  if (!head) {
    throw new Refused(
      'not_found',
      'This turn did not start from a commit that the repository still has.',
    );
  }

  const id = worktrees.plan(workspaceId, previewOf(message), defaultWorktreePlan);
  // Changes that the parent's worktree had not applied by that turn must be applied from the new one too.
  const parent = worktrees.ofSession(sessionId);
  if (parent?.isUntrusted) worktrees.update(id, { isUntrusted: true });
  const { start } = parent ? worktrees.kept(parent.id) : {};
  const inherits = parent && start?.storeId === storeId;
  // Store the checkpoint in the worktree's record, so that it can be created after the turn's record is gone.
  const copy = (): Promise<void> =>
    stores.use(storeId, project.host, async (store) => {
      const files = { storeId, checkpoint: await store.load(opening), isWhole: false };
      worktrees.keep(id, { contents: { head, files }, ...(inherits && { start }) });
      for (const changeSet of inherits ? changeSets.ofWorktree(parent.id) : []) {
        if (changeSet.kind === 'apply') continue;
        changeSets.save({ ...changeSet, sessionId: null, id: randomUUID(), worktreeId: id });
      }
    });
  const forked = await worktrees.locks.hold(id, () =>
    copy().then(() => fork(parts, sessionId, message.position - 1, id)),
  );
  drafts.append(
    { workspaceId, sessionId: forked.id },
    { text: message.text, attachments: message.attachments },
  );
  const ready =
    'This fork has a worktree of its own, with HEAD and files as they were before the message below. Choose an agent or a model, and send it.';
  const notice = await keeper.provide(forked.id).then(
    () => ({ severity: 'info', text: ready }) as const,
    (error: unknown) => ({ severity: 'error', text: describeError(error) }) as const,
  );
  journal.notice(forked.id, notice.severity, notice.text);
  return catalog.get(forked.id);
}

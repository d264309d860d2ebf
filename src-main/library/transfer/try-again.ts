import { randomUUID } from 'node:crypto';
import { previewOf } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Session } from '#contract/session';
import { plainWorktree } from '#contract/worktree';
import { turnsFrom } from '../../undo/targets';
import type { ChangeSets } from '../../checkpoints/change-sets';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import { offerWorktree } from '../../worktrees/source-repository';
import type { WorktreeKeeper } from '../../worktrees/worktree-keeper';
import { describeError } from '../../database/storage-failure';
import { resolved } from '../../git/worktrees';
import type { SessionFolders } from '../../sessions/session-folders';
import type { Worktrees } from '../../sessions/worktree-records';
import { fork, type ForkParts } from './fork';

export interface TryAgainParts extends ForkParts {
  readonly changeSets: ChangeSets;
  readonly stores: CheckpointStores;
  readonly folders: SessionFolders;
  readonly worktrees: Worktrees;
  readonly keeper: WorktreeKeeper;
}

/** A fork that stands where its parent stood before a turn, files and HEAD too, with that turn's message to send. */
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
      'That turn has no checkpoint, so the files of that moment are not known.',
    );
  }

  const project = folders.of({ workspaceId, sessionId: null });
  if (!project) throw new Refused('invalid', 'Only a project’s sessions can have a worktree.');
  const { obstacle } = await offerWorktree(project);
  if (obstacle) throw new Refused('invalid', obstacle);
  const { opening, storeId } = turn;
  const head = opening.head && (await resolved(project, `${opening.head}^{commit}`));
  if (!head) {
    throw new Refused(
      'not_found',
      'The repository does not have a commit that this turn began at.',
    );
  }

  const id = worktrees.plan(workspaceId, previewOf(message), plainWorktree);
  // What the parent's worktree had not applied by that turn is the new one's to apply too.
  const parent = worktrees.ofSession(sessionId);
  const { start } = parent ? worktrees.kept(parent.id) : {};
  const inherits = parent && start?.storeId === storeId;
  // Once its record names the checkpoint, it can be made even after the turn's own record has gone.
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

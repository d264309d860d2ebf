import { previewOf } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Session } from '#contract/session';
import { plainWorktree } from '#contract/worktree';
import { turnsFrom } from '../../changes/targets';
import type { ChangeLog } from '../../checkpoints/change-log';
import type { CheckpointStores } from '../../checkpoints/checkpoint-stores';
import { offerWorktree } from '../../controller/worktrees/source';
import type { WorktreeKeeper } from '../../controller/worktrees/worktree-keeper';
import { describeError } from '../../database/storage-failure';
import { resolved } from '../../git/worktrees';
import type { SessionFolders } from '../../sessions/session-folders';
import type { Worktrees } from '../../sessions/worktrees';
import { fork, type ForkParts } from './fork';

export interface TryAgainParts extends ForkParts {
  readonly changeLog: ChangeLog;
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
  const { catalog, journal, changeLog, stores, folders, worktrees, drafts, keeper } = parts;
  const { workspaceId } = catalog.get(sessionId);
  const message = turnsFrom(journal, sessionId, position).at(-1);
  const turn = message?.turnId && changeLog.find({ sessionId, turnId: message.turnId });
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
  const { opening: checkpoint } = turn;
  const head = checkpoint.head && (await resolved(project, `${checkpoint.head}^{commit}`));
  if (!head) {
    throw new Refused(
      'not_found',
      'The repository does not have a commit that this turn began at.',
    );
  }

  const id = worktrees.plan(workspaceId, previewOf(message), plainWorktree);
  const storeId = stores.idFor(id, project.host);
  // What the parent's worktree had not applied by that turn is the new one's to apply too.
  const parent = worktrees.ofSession(sessionId);
  const { start, settled: all = [] } = parent ? worktrees.kept(parent.id) : {};
  const settled = all.filter(({ isSetUp }) => isSetUp);
  const inherited = parent && start?.storeId === turn.storeId ? start : undefined;
  // With a copy of its own, it can be made even after the turn's checkpoints have gone.
  const copy = (): Promise<void> =>
    stores.use(storeId, project.host, (own) =>
      stores.use(turn.storeId, project.host, async ({ objects }) => {
        const { trees = [], ids = [] } =
          (inherited && worktrees.needsOf({ id: turn.storeId, owner: parent?.id ?? '' })) || {};
        await own.objects.take(objects, [checkpoint.tree, ...trees, ...ids]);
        worktrees.keep(id, {
          contents: { head, files: { storeId, checkpoint, isWhole: false } },
          ...(inherited && { start: { ...inherited, storeId }, settled }),
        });
      }),
    );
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

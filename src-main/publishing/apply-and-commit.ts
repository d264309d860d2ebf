import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { checkReadyOn, currentBranch } from '../git/branch';
import { untrackedFiles, uncommittedPaths } from '../git/working-changes';
import { ReviewStore } from '../review/review-store';
import { readStates } from '../runtimes/shell/script';
import type { UndoParts } from '../undo/undo-parts';
import { apply, previewApply } from '../worktrees/apply/apply-job';
import { runAction } from './actions/run-action';
import { checkMessage, committing } from './commit';
import { counted, listed } from '#contract/amounts';
import type { PublishingParts } from './publishing-parts';
import { digestOf, readBranch } from './standing/standing';

/** Applies a worktree's changes, and commits them in the project folder as an action of the same session. */
export function applyAndCommit(
  parts: PublishingParts & UndoParts,
  request: Payload<'applyAndCommit'>,
): Promise<Operation | null> {
  const { message, draftId, skipped, resolutions } = request;
  checkMessage(message);
  return runAction(parts, request, async (context) => {
    const { workspaceId, sessionId } = context;
    if (!sessionId) throw new Refused('invalid', 'This session does not work in a worktree.');
    const project = parts.folders.get({ workspaceId, sessionId: null });
    const branch = await currentBranch(project);
    if (!branch) {
      throw new Refused(
        'conflict',
        'The project folder is on no branch. Switch it to one, or choose Apply to project.',
      );
    }
    const { head } = await checkReadyOn(project, request.branch ?? branch);
    const { files } = await previewApply(parts, sessionId, resolutions);
    const ticked = new Set(
      files.flatMap(({ path, oldPath }) => (skipped.includes(path) ? [] : [path, oldPath ?? path])),
    );
    const mixed = (await uncommittedPaths(project)).filter((path) => ticked.has(path));
    if (mixed.length > 0) {
      throw new Refused(
        'conflict',
        `The project has uncommitted changes in ${listed(mixed)}, which this commit would take too. Commit those first, or choose Apply to project.`,
      );
    }

    await apply(parts, { ...request, sessionId, target: { kind: 'apply' } });
    const paths = (await uncommittedPaths(project)).filter((path) => ticked.has(path));
    if (paths.length === 0) {
      throw new Refused(
        'conflict',
        'The changes were applied, but git ignores all of them, so nothing was committed.',
      );
    }
    const untracked = new Set(await untrackedFiles(project));
    const seen = await readStates(project, paths);
    const own = await readBranch(parts, context, context.folder);
    const applied = own?.key &&
      own.standing.base?.name === branch &&
      skipped.length === 0 && {
        branch: own.key.branch,
        digest: await digestOf(context.folder, own.standing.head, own.uncommitted),
      };
    new ReviewStore(parts.database).keepMessage(draftId, {
      commitMessage: message,
      committedOn: head ?? '',
    });
    return {
      ...committing(
        message,
        paths,
        paths.filter((path) => untracked.has(path)),
        project.cwd,
      ),
      ...(applied && { applied }),
      branch,
      project: project.cwd,
      files: paths.map((path) => [path, seen.get(path) ?? null] as const),
      title: {
        doing: `Committing to ${branch}`,
        done: `Committed ${counted(paths.length, 'file')} to ${branch} in the project`,
      },
      failure:
        'The commit failed. The changes are applied to the project, and your message is kept.',
    };
  });
}

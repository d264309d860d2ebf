import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { counted } from '../ui/amounts';
import { Button } from '../ui/button';
import { canStop } from '../ui/status';
import { useRequest } from '../ui/use-request';
import { Publisher } from '../publishing/publisher';
import { useReview } from '../review/use-review';

export function PublishBar(): ReactNode {
  const { editor, listings } = useReview();
  const overlays = useStoreOf(Overlays);
  const publisher = useStoreOf(Publisher);
  const repository = useStore(listings.state, (state) => state.repository);
  const session = useSession(useStore(editor.state, ({ stored }) => stored.sessionId));
  const { make, problem, isBusy } = useRequest();

  const draftId = editor.id;
  const { branch, obstacle, remote, unpushed, isPushed, hasCommits } = repository ?? {};
  const canPublish = branch && hasCommits && !obstacle && !isBusy && !canStop(session?.status);
  const publish = (name: 'push' | 'createPullRequest') => (): void => {
    if (branch) {
      void make(publisher.publish(name, { draftId, branch })).then(() => listings.refresh());
    }
  };
  const commit = (): void => {
    const { files, query } = listings.state.getState();
    const isOfTurns = query?.scope.kind === 'turn' || query?.scope.kind === 'session';
    const own = files.flatMap(({ path, state }) => (!state || state === 'superseded' ? path : []));
    overlays.open({ kind: 'commit', draftId, paths: isOfTurns ? own : 'all' });
  };

  return (
    <div className="shrink-0 space-y-2 border-t p-2">
      {problem}
      {obstacle && <p className="px-1 text-xs text-warn">{obstacle}</p>}
      <div className="flex flex-wrap items-center justify-end gap-1.5">
        <span className="flex min-w-16 flex-1 items-center gap-1 px-1 text-xs text-soft">
          {branch && <GitBranch className="size-3.5" />}
          <span className="truncate" title={branch ?? undefined}>
            {branch}
            {!!unpushed && ` · ${counted(unpushed, 'commit')} to push`}
          </span>
        </span>
        {hasCommits && remote && (
          <Button disabled={!canPublish || !isPushed} onClick={publish('createPullRequest')}>
            Create pull request
          </Button>
        )}
        {hasCommits && (
          <Button disabled={!canPublish || unpushed === 0} onClick={publish('push')}>
            Push
          </Button>
        )}
        {session?.worktree?.isPresent && (
          <Button
            onClick={() =>
              overlays.open({ kind: 'undo', sessionId: session.id, target: { kind: 'apply' } })
            }
          >
            Apply to project
          </Button>
        )}
        <Button look="primary" onClick={commit}>
          Commit
        </Button>
      </div>
    </div>
  );
}

import { Ellipsis, GitBranch } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Standing } from '#contract/landing';
import { usePolling } from '../base/use-polling';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import {
  describeStanding,
  landingSteps,
  nextStep,
  obstacleTo,
  stepLabels,
  type LandingStep,
} from '../publishing/landing-steps';
import { Publisher } from '../publishing/publisher';
import { PullRequestRow } from '../publishing/pull-request-row';
import { Standings } from '../publishing/standings';
import { takeStep } from '../publishing/take-step';
import { UnfinishedLandingOffer } from '../publishing/unfinished-landing';
import { useStanding } from '../publishing/use-standing';
import { useReview } from '../review/use-review';
import { Button, IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';
import { canStop } from '../ui/status';

/** These steps get a button whenever they are possible, even if they are not the next step. */
const alwaysShown: readonly LandingStep[] = ['apply', 'update', 'merge'];

export function PublishBar(): ReactNode {
  const { editor, listings } = useReview();
  const publisher = useStoreOf(Publisher);
  const { repository, query } = useStore(listings.state);
  const standing = useStanding(editor.id);
  const session = useSession(useStore(editor.state, ({ stored }) => stored.sessionId));
  const isActing = useStore(
    useStoreOf(Standings).state,
    ({ actions }) => actions[editor.stored.workspaceId]?.status === 'in_progress',
  );
  const [isTaking, setTaking] = useState(false);
  const isWorktree = !!session?.worktree?.isPresent;
  const isBusy = isTaking || (session ? canStop(session.status) : isActing);

  function take(step: LandingStep): void {
    const { files } = listings.state.getState();
    const isOfTurns = query?.scope.kind === 'turn' || query?.scope.kind === 'session';
    const own = files.flatMap(({ path, state }) => (!state || state === 'superseded' ? path : []));
    setTaking(true);
    void takeStep(publisher, step, isOfTurns ? own : 'all').finally(() => setTaking(false));
  }

  // Commit is offered while the branch is still being read, but not in a folder outside git.
  const next = standing ? nextStep(standing, isWorktree) : repository && 'commit';
  const possible = landingSteps.filter((step) =>
    standing ? !obstacleTo(step, standing, isWorktree) : step === 'apply' && isWorktree,
  );
  const beside = possible.filter(
    (step) => step !== next && alwaysShown.includes(step) && isWorthAButton(step, standing),
  );
  const others = possible.filter((step) => step !== next && !beside.includes(step));
  const menu = useMenu('Other steps', () =>
    others.map((step) => ({ label: stepLabels[step], run: () => take(step) })),
  );
  const { unfinished, pullRequest, obstacle } = standing ?? {};
  const branch = standing?.branch ?? repository?.branch;
  const words = standing ? describeStanding(standing) : '';

  return (
    <div className="shrink-0 space-y-2 border-t p-2">
      {repository && <StandingPolling />}
      {standing && pullRequest && (
        <div data-actions="Pull request">
          <PullRequestRow editor={editor} standing={standing} pullRequest={pullRequest} />
        </div>
      )}
      {unfinished && (
        <div data-actions="Git">
          <UnfinishedLandingOffer editor={editor} unfinished={unfinished} isBusy={isBusy} />
        </div>
      )}
      {!unfinished && obstacle && <p className="px-1 text-xs text-warn">{obstacle}</p>}
      <div className="flex items-center gap-1.5">
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 px-1 text-xs">
          <p className="flex min-w-0 items-center gap-1 text-soft" title={branch ?? undefined}>
            {branch && <GitBranch className="size-3.5" />}
            <span className="truncate">{branch}</span>
          </p>
          <p role="status" aria-label="Where the branch stands">
            {!unfinished && words}
          </p>
        </div>
        {others.length > 0 && <IconButton icon={Ellipsis} label="Other steps" {...menu.trigger} />}
      </div>
      <div className="flex flex-wrap items-center justify-end gap-1.5 empty:hidden">
        {[...beside, ...(next ? [next] : [])].map((step) => (
          <Button
            key={step}
            look={step === next ? 'primary' : 'plain'}
            disabled={isBusy && step !== 'commit' && step !== 'apply'}
            onClick={() => take(step)}
          >
            {stepLabels[step]}
          </Button>
        ))}
      </div>
      {menu.popup}
    </div>
  );
}

function isWorthAButton(step: LandingStep, standing: Standing | null): boolean {
  if (step === 'merge' && standing?.incoming?.conflicts.length) return false;
  return step === 'update' ? !!standing?.incoming : !standing?.isMerged;
}

/**
 * Polls the branch's standing. It is mounted after the first listing so as not to delay that
 * listing, and also refreshes when the listing changes.
 */
function StandingPolling(): null {
  const standings = useStoreOf(Standings);
  const { editor, listings } = useReview();
  const { files, repository } = useStore(listings.state);
  const status = useSession(editor.stored.sessionId)?.status;
  usePolling(standings, 5000);
  useEffect(() => void standings.refresh(), [standings, files, repository, status]);
  return null;
}

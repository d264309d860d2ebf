import { noActivity } from '#contract/session';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { AskCard } from '../asks/ask-card';
import { useStoreOf } from '../base/use-store-of';
import { useOperations } from '../operations/use-operations';
import { ChangeSummaries } from '../review/change-summaries';
import { FolderWait } from '../undo/folder-wait';
import { useSession } from '../library/use-library';
import { BackgroundProcesses } from '../operations/background-processes';
import { Queue } from '../operations/queue';
import { PinnedPlan } from '../transcript/plan';
import { TranscriptStore } from '../transcript/transcript-store';
import { WorktreeNotice } from '../worktrees/worktree-notice';
import { onDemand } from '../ui/on-demand';
import { PlanUsage } from './plan-usage';

const LandingNotices = onDemand(() => import('../publishing/landing-notices'));

/** The controls that stay above the Composer while the transcript scrolls. */
export default function SessionDock({ sessionId }: { sessionId: string }): ReactNode {
  const transcript = useStoreOf(TranscriptStore);
  const activity = useStore(transcript.state, (state) => state.activity);
  const { asks, plan, processes, steerableAgent, steering, waitingFor } = activity ?? noActivity;
  const session = useSession(sessionId);
  const turnId = session?.turnId;
  const isGone = useStore(useStoreOf(ChangeSummaries).state, ({ summary }) => !!summary?.isGone);
  const hasFailed = useOperations(sessionId, 'failed').length > 0;

  return (
    <>
      {waitingFor && turnId && <FolderWait {...{ sessionId, turnId, waitingFor }} />}
      {session?.worktree && <WorktreeNotice {...{ session, isGone, hasFailed }} />}
      {session && !turnId && (session.worktree?.isPresent ?? session.stage) && (
        <LandingNotices session={session} />
      )}
      <PlanUsage agentId={session?.profile?.agent ?? null} />
      <PinnedPlan steps={plan} />
      <BackgroundProcesses sessionId={sessionId} processes={processes} />
      <Queue sessionId={sessionId} canSteer={steerableAgent !== null} steering={steering} />
      {/* The card comes last, so that its buttons stay put when other controls appear. */}
      {asks[0] && (
        <AskCard
          key={asks[0].id}
          sessionId={sessionId}
          ask={asks[0]}
          moreWaiting={asks.length - 1}
        />
      )}
    </>
  );
}

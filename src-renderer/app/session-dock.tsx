import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { noActivity } from '#contract/session';
import { AskCard } from '../asks/ask-card';
import { useStoreOf } from '../base/use-store-of';
import { BackgroundProcesses } from '../operations/background-processes';
import { Queue } from '../operations/queue';
import { TranscriptStore } from '../transcript/transcript-store';

/** What a session keeps in view above the Composer, wherever the transcript is scrolled to. */
export default function SessionDock({ sessionId }: { sessionId: string }): ReactNode {
  const transcript = useStoreOf(TranscriptStore);
  const activity = useStore(transcript.state, (state) => state.activity);
  const { asks, processes, steerableAgent, steering } = activity ?? noActivity;

  return (
    <>
      <BackgroundProcesses sessionId={sessionId} processes={processes} />
      <Queue sessionId={sessionId} canSteer={steerableAgent !== null} steering={steering} />
      {/* Last, so that nothing that comes or goes above it moves its buttons. */}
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

import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { AskCard } from '../asks/ask-card';
import { Queue } from '../operations/queue';
import { Button } from '../ui/button';
import { useStores } from '../use-stores';

/** What a session keeps in view above the Composer, wherever the transcript is scrolled to. */
export default function SessionDock({ sessionId }: { sessionId: string }): ReactNode {
  const { transcript, connection, toasts } = useStores();
  const activity = useStore(transcript.state, (state) => state.activity);
  const { asks = [], processes = [] } = activity ?? {};
  const stop = (processId: string): void =>
    void toasts.report(connection.once('stopProcess', { sessionId, processId }));

  return (
    <>
      {asks[0] && (
        <AskCard
          key={asks[0].id}
          sessionId={sessionId}
          ask={asks[0]}
          moreWaiting={asks.length - 1}
        />
      )}
      {processes.length > 0 && (
        <ul
          aria-label="Background processes"
          className="max-h-28 divide-y overflow-y-auto rounded-lg border"
        >
          {processes.map(({ id, pid, command }) => (
            <li key={id} className="flex h-9 items-center gap-2 pr-1 pl-3">
              <Activity className="size-3.5 text-good" />
              <code className="min-w-0 flex-1 truncate text-xs select-text" title={command}>
                {command}
              </code>
              <span className="text-xs text-soft">pid {pid}</span>
              <Button look="quiet" onClick={() => stop(id)}>
                Stop process
              </Button>
            </li>
          ))}
        </ul>
      )}
      <Queue sessionId={sessionId} />
    </>
  );
}

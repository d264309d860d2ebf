import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { Composer } from '../composer/composer';
import type { DraftEditor } from '../composer/draft-editor';
import { useHasDrawn } from '../ui/after-frame';
import { Callout } from '../ui/callout';
import { ErrorBoundary } from '../ui/error-boundary';
import { onDemand } from '../ui/on-demand';
import { useSetup } from '../use-stores';
import { PageHeader } from './page-header';
import { Welcome } from './welcome';

const Transcript = onDemand(() => import('../transcript/transcript'));
const SessionDock = onDemand(() => import('../transcript/session-dock'));

/** One draft's page. Its session arrives at the first send, and the Composer stays as it is. */
export function Page({ editor }: { editor: DraftEditor }): ReactNode {
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const { problems } = useSetup();
  // The Composer gets the first frame to itself.
  const hasDrawn = useHasDrawn();

  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <PageHeader editor={editor} />
      <div className="relative min-h-16 flex-1 contain-strict">
        <ErrorBoundary what="The transcript">
          {sessionId ? (
            hasDrawn && <Transcript sessionId={sessionId} editor={editor} />
          ) : (
            <Welcome editor={editor} />
          )}
        </ErrorBoundary>
      </div>
      <div className="column flex min-h-0 flex-col gap-2 pb-4">
        <div className="min-h-0 space-y-2 overflow-y-auto empty:hidden">
          {problems.length > 0 && (
            <Callout tone="warning" role="alert">
              {problems.slice(0, 5).join('\n')}
            </Callout>
          )}
          <ErrorBoundary what="The queue">
            {sessionId && <SessionDock sessionId={sessionId} />}
          </ErrorBoundary>
        </div>
        <Composer editor={editor} />
      </div>
    </main>
  );
}

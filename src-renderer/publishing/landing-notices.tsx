import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Session } from '#contract/session';
import { usePolling } from '../base/use-polling';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { SessionActions } from '../library/session-actions';
import { Panel } from '../navigation/panel';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Standings } from './standings';
import { UnfinishedLandingOffer } from './unfinished-landing';
import { useStanding } from './use-standing';

/** What an idle session with work in git has to say above the Composer. Showing it keeps its branch watched. */
export default function LandingNotices({ session }: { session: Session }): ReactNode {
  const standings = useStoreOf(Standings);
  const sessions = useStoreOf(SessionActions);
  const editor = useShownEditor();
  const { unfinished, base } = useStanding(editor.id) ?? {};
  const isInPanel = useStore(
    useStoreOf(Panel).layout,
    ({ isOpen, tab }) => isOpen && tab === 'changes',
  );
  usePolling(standings, 60_000);
  useEffect(() => void standings.refresh(), [standings, session.stage]);

  if (unfinished) {
    return (
      !isInPanel && (
        <UnfinishedLandingOffer editor={editor} unfinished={unfinished} isBusy={false} />
      )
    );
  }
  if (session.stage !== 'merged' || session.shelf !== 'active') return null;
  return (
    <Callout
      tone="info"
      actions={
        <Button onClick={() => void sessions.move([session], 'archived')}>
          Archive the session
        </Button>
      }
    >
      This session’s work is in {base?.name ?? 'its base'}.
    </Callout>
  );
}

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
import { focusComposer } from '../ui/composer-focus';
import { Standings } from './standings';
import { UnfinishedLandingOffer } from './unfinished-landing';
import { useStanding } from './use-standing';

/**
 * The notices above the Composer for an unfinished update or merged work. While mounted, this polls
 * the branch's standing.
 */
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
  const archive = (): void => {
    focusComposer();
    void sessions.move([session], 'archived');
  };
  return (
    <Callout tone="info" actions={<Button onClick={archive}>Archive the session</Button>}>
      This session’s work is in {base?.name ?? 'its base'}.
    </Callout>
  );
}

import { useState, type ReactNode } from 'react';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { SessionActions } from '../library/session-actions';
import { WorktreeActions } from './worktree-actions';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { canStop, Spinner } from '../ui/status';

interface NoticeProps {
  readonly session: Session;
  readonly isGone: boolean;
  /** A failed message offers its own repair, so this notice stays hidden. */
  readonly hasFailed: boolean;
}

export function WorktreeNotice({ session, isGone, hasFailed }: NoticeProps): ReactNode {
  const { id, worktree, shelf, status } = session;
  const worktrees = useStoreOf(WorktreeActions);
  const sessions = useStoreOf(SessionActions);
  const bringBack = () => sessions.change([session], { shelf: 'active' });

  const [isBusy, setBusy] = useState(false);
  const offer = (text: string, label: string, run: () => Promise<unknown>): ReactNode => {
    const act = (): void => {
      setBusy(true);
      void run().finally(() => setBusy(false));
    };
    const button = (
      <Button disabled={isBusy} onClick={act}>
        {isBusy && <Spinner />} {label}
      </Button>
    );
    return (
      <Callout tone="info" actions={button}>
        {text}
      </Callout>
    );
  };

  if (!worktree?.path || canStop(status) || hasFailed) return null;
  if (!worktree.isPresent) {
    const label = shelf === 'archived' ? 'Unarchive' : 'Bring it back';
    const text = 'This session’s worktree was saved and removed. Sending a message restores it.';
    return offer(text, label, bringBack);
  }
  if (isGone) {
    const text =
      'This session’s worktree was deleted or moved outside Holdfast. Its branch and its last checkpoint are kept.';
    const remake = async () => (await worktrees.repair(id, 'remake')) && bringBack();
    return offer(text, 'Make it again', remake);
  }
  if (worktree.isUntrusted) {
    const text =
      'This worktree’s code is from a remote branch, so it has no .env files and no set-up yet.';
    return offer(text, 'Trust it and set it up', () => worktrees.trust(id));
  }
  if (!worktree.lacksSetUp) return null;
  const text = 'This worktree is not fully set up. You can still send or continue a message.';
  return offer(text, 'Run the set-up again', () => worktrees.setUp(id));
}

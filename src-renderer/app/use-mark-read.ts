import { useEffect } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { SessionActions } from '../library/session-actions';
import { useSession } from '../library/use-library';

/** Marks the shown session as read once the window has the focus. */
export function useMarkRead(sessionId: string | null): void {
  const sessions = useStoreOf(SessionActions);
  const isUnread = useSession(sessionId)?.isUnread;

  useEffect(() => {
    if (!sessionId || !isUnread) return;
    const mark = (): void => sessions.markRead(sessionId);
    if (document.hasFocus()) return mark();
    window.addEventListener('focus', mark);
    return () => window.removeEventListener('focus', mark);
  }, [sessions, sessionId, isUnread]);
}

import { useEffect } from 'react';
import { useSession, useStores } from '../use-stores';

/** A session is read once it is on screen in the window that the user is in. */
export function useMarkRead(sessionId: string | null): void {
  const { connection } = useStores();
  const isUnread = useSession(sessionId)?.isUnread;

  useEffect(() => {
    if (!sessionId || !isUnread) return;
    // If it cannot be stored the mark stays, and that harms nothing.
    const mark = (): void =>
      void connection.once('changeSessions', {
        sessionIds: [sessionId],
        change: { isUnread: false },
      });
    if (document.hasFocus()) return mark();
    window.addEventListener('focus', mark);
    return () => window.removeEventListener('focus', mark);
  }, [connection, sessionId, isUnread]);
}

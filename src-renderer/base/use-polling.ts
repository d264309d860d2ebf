import { useEffect } from 'react';

/** Refreshes at once, and again `restMs` after each refresh, for as long as the window is visible. */
export function usePolling(store: { refresh: () => Promise<void> }, restMs: number): void {
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isStopped = false;
    const poll = async (isFirst = false): Promise<void> => {
      if (isFirst || !document.hidden) await store.refresh();
      if (!isStopped) timer = setTimeout(() => void poll(), restMs);
    };
    void poll(true);
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }, [store, restMs]);
}

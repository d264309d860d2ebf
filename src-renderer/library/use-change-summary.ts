import { useEffect } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Glances } from './change-summaries';

/** Has the header and the panel follow this draft's folder, which may change while the window is behind. */
export function useGlanceAt(draftId: string): void {
  const glances = useStoreOf(Glances);
  useEffect(() => {
    const refresh = (): void => glances.refresh(draftId);
    refresh();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [glances, draftId]);
}

import { useEffect } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { ChangeSummaries } from './change-summaries';

/** Has the header and the panel follow this draft's folder, which may change while the window is behind. */
export function useGlanceAt(draftId: string): void {
  const changeSummaries = useStoreOf(ChangeSummaries);
  useEffect(() => {
    const refresh = (): void => changeSummaries.refresh(draftId);
    refresh();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [changeSummaries, draftId]);
}

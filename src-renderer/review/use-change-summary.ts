import { useEffect } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { ChangeSummaries } from './change-summaries';

/** Refreshes on window focus too, because other programs may have changed the folder meanwhile. */
export function useChangeSummary(draftId: string): void {
  const changeSummaries = useStoreOf(ChangeSummaries);
  useEffect(() => {
    const refresh = (): void => changeSummaries.refresh(draftId);
    refresh();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [changeSummaries, draftId]);
}

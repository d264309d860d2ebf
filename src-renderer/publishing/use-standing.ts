import { useStore } from 'zustand';
import type { Standing } from '#contract/landing';
import { useStoreOf } from '../base/use-store-of';
import { Standings } from './standings';

/** Null until the branch of this draft has been read, and for a folder outside git. */
export function useStanding(draftId: string): Standing | null {
  return useStore(useStoreOf(Standings).state, (state) =>
    state.draftId === draftId ? state.standing : null,
  );
}

import { useStore } from 'zustand';
import type { CheckView } from '#contract/checks';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { Checks } from './checks';

/** Null if the shown project has no check, and until its folder has been read. */
export function useCheck(): CheckView | null {
  const { id } = useShownEditor();
  return useStore(useStoreOf(Checks).state, ({ draftId, view }) => (draftId === id ? view : null));
}

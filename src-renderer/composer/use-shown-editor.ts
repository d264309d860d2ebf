import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Navigation } from '../navigation/navigation';
import type { DraftEditor } from './draft-editor';
import { Editors } from './editors';

export function useShownEditor(): DraftEditor {
  const draftId = useStore(useStoreOf(Navigation).state, ({ page }) => page?.id);
  const editor = useStoreOf(Editors).find(draftId);
  if (!editor) throw new Error('The app has not started.');
  return editor;
}

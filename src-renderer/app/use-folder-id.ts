import { useStore } from 'zustand';
import { folderIdOf } from '#contract/folder-id';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { Library } from '../library/library';

export function useFolderId(editor: DraftEditor): string {
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const worktreeId = useStore(
    useStoreOf(Library).state,
    ({ sessions }) => sessions.get(sessionId ?? '')?.worktree?.id,
  );
  return useStore(editor.state, ({ stored }) => folderIdOf(stored, worktreeId));
}

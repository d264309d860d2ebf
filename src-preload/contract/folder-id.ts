import { standaloneWorkspaceId } from './session';

/** Sessions that work in the same folder get the same id, and so share their terminals and unsaved edits. */
export function folderIdOf(
  draft: { readonly id: string; readonly workspaceId: string; readonly sessionId: string | null },
  worktreeId: string | null | undefined,
): string {
  const isChat = draft.workspaceId === standaloneWorkspaceId;
  // A chat whose terminal was opened before its first message takes its draft's id as its own.
  return worktreeId ?? (isChat ? (draft.sessionId ?? draft.id) : draft.workspaceId);
}

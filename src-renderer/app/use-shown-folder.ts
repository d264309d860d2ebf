import { useMemo } from 'react';
import { useStore } from 'zustand';
import { isLoopback } from '#contract/preview';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import type { ShownFolder } from '../content/shown-folder';
import { Library } from '../library/library';
import { ProjectActions } from '../library/project-actions';
import { useWorkspace } from '../library/use-library';
import { Panel } from '../navigation/panel';
import { Preview } from '../preview/preview';

export function useShownFolder(editor: DraftEditor): ShownFolder {
  const projects = useStoreOf(ProjectActions);
  const panel = useStoreOf(Panel);
  const preview = useStoreOf(Preview);
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const workspace = useWorkspace(useStore(editor.state, ({ stored }) => stored.workspaceId));
  const worktreePath = useStore(
    useStoreOf(Library).state,
    ({ sessions }) => sessions.get(sessionId ?? '')?.worktree?.path,
  );

  return useMemo(
    () => ({
      path: worktreePath ?? workspace?.path?.replace(/^ssh:\/\/[^/]*/, '') ?? null,
      open:
        workspace?.connection === null
          ? (file) => projects.open(workspace.id, sessionId, file)
          : null,
      reveal: (path, line) => panel.reveal(path, line),
      openLink: (address, inBrowser) => {
        const isLocal = workspace?.connection === null;
        if (!isLoopback(address) || (inBrowser && isLocal)) {
          window.open(address, '_blank', 'noreferrer');
        } else void preview.follow(address, inBrowser);
      },
    }),
    [projects, panel, preview, workspace, sessionId, worktreePath],
  );
}

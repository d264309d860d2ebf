import { useEffect } from 'react';
import { useStore } from 'zustand';
import { projectSettings } from '#contract/settings';
import { planOf, type WorksIn } from '#contract/worktree';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { useSetup, useWorkspace } from '../library/use-library';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { canStop } from '../ui/status';
import type { DraftEditor } from './draft-editor';

export function useWorksIn(editor: DraftEditor) {
  const worktrees = useStoreOf(WorktreeActions);
  const workspaceId = useStore(editor.state, ({ stored }) => stored.workspaceId);
  const chosen = useStore(editor.state, ({ content }) => content.worksIn);
  const workspace = useWorkspace(workspaceId);
  const plan = planOf(chosen, projectSettings(useSetup(), workspace?.path ?? null).worktree);
  const busyTitle = useStore(
    useStoreOf(Library).state,
    ({ sessions }) =>
      sessions
        .values()
        .find((one) => one.workspaceId === workspaceId && !one.worktree && canStop(one.status))
        ?.title,
  );

  const needsOffer = plan !== null || busyTitle !== undefined;
  useEffect(() => {
    if (!needsOffer) return;
    const ask = (): void => void worktrees.askOffer(workspaceId, false);
    ask();
    window.addEventListener('focus', ask);
    return () => window.removeEventListener('focus', ask);
  }, [worktrees, workspaceId, needsOffer, workspace]);

  return {
    plan,
    /** The title of a session that is running in the project folder. */
    busyTitle,
    offer: useStore(worktrees.offers, (offers) => offers[workspaceId]),
    askOffer: (): void => void worktrees.askOffer(workspaceId, true),
    choose: (worksIn: WorksIn): void => editor.edit({ worksIn }),
  };
}

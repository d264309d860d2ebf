import { createContext, use } from 'react';
import { useStore } from 'zustand';
import type { Session, Workspace } from '#contract/session';
import type { Setup } from '#contract/settings';
import type { Stores } from './app/stores';
import type { DraftEditor } from './composer/draft-editor';

export const StoresContext = createContext<Stores | null>(null);

export function useStores(): Stores {
  const stores = use(StoresContext);
  if (!stores) throw new Error('This component is outside the app.');
  return stores;
}

export function useSetup(): Setup {
  const setup = useStore(useStores().setup);
  if (!setup) throw new Error('The app has not started.');
  return setup;
}

/** The draft whose page is shown. */
export function useShownEditor(): DraftEditor {
  const editor = useStore(useStores().navigation.state, (state) => state.editor);
  if (!editor) throw new Error('The app has not started.');
  return editor;
}

export function useSession(sessionId: string | null): Session | undefined {
  return useStore(useStores().library.state, ({ sessions }) => sessions.get(sessionId ?? ''));
}

export function useWorkspace(workspaceId: string | undefined): Workspace | undefined {
  return useStore(useStores().library.state, ({ workspaces }) => workspaces.get(workspaceId ?? ''));
}

/** True while the window is closing, and takes no more input. */
export function useIsClosing(): boolean {
  return useStore(useStores().closing.state, ({ flushId }) => flushId !== null);
}

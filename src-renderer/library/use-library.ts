import { useStore } from 'zustand';
import type { Session, Workspace } from '#contract/session';
import type { Setup } from '#contract/settings';
import { useStoreOf } from '../base/use-store-of';
import { Library } from './library';
import { SetupStore } from './setup-store';

export function useSetup(): Setup {
  const setup = useStore(useStoreOf(SetupStore).state);
  if (!setup) throw new Error('The app has not started.');
  return setup;
}

export function useSession(sessionId: string | null): Session | undefined {
  return useStore(useStoreOf(Library).state, ({ sessions }) => sessions.get(sessionId ?? ''));
}

export function useWorkspace(workspaceId: string | undefined): Workspace | undefined {
  return useStore(useStoreOf(Library).state, ({ workspaces }) => workspaces.get(workspaceId ?? ''));
}

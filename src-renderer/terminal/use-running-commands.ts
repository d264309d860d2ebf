import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import { isLive, type TerminalTab } from '#contract/terminal';
import { useStoreOf } from '../base/use-store-of';
import { Terminals } from './terminals';

/** The tabs of the Run commands that are running in a folder. */
export function useRunningCommands(folderId: string | undefined): TerminalTab[] {
  return useStore(
    useStoreOf(Terminals).state,
    useShallow(({ tabs }) =>
      tabs.filter((tab) => tab.folderId === folderId && tab.kind === 'run' && isLive(tab)),
    ),
  );
}

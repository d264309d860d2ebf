import { useEffect, useState } from 'react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import { folderIdOf } from '#contract/folder-id';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { Terminals } from '../terminal/terminals';
import { Preview } from './preview';

const turnPollMs = 2000;

/** The ports on which the shown folder's Run commands, terminals and agents' tools listen, in that order. */
export function usePorts(folderId: string): number[] {
  const library = useStoreOf(Library).state;
  const isHere = ({ id, workspaceId, worktree }: Session): boolean =>
    folderIdOf({ id, workspaceId, sessionId: id }, worktree?.id) === folderId;

  const ofTerminals = useStore(
    useStoreOf(Terminals).state,
    useShallow(({ tabs }) =>
      tabs
        .filter((tab) => tab.folderId === folderId)
        .sort((a, b) => Number(b.kind === 'run') - Number(a.kind === 'run'))
        .flatMap(({ ports }) => ports),
    ),
  );
  const active = useStore(
    library,
    useShallow(({ sessions }) =>
      [...sessions.values()].filter((one) => (one.turnId ?? one.background[0]) && isHere(one)),
    ),
  );
  const leftRunning = active.flatMap(({ background }) =>
    background.flatMap(({ ports = [] }) => ports),
  );
  const ofTurns = useTurnPorts(active.some(({ turnId }) => turnId) ? folderId : null);
  return [...new Set([...ofTerminals, ...leftRunning, ...ofTurns])];
}

/** Nothing reports the ports of a running turn, so they are polled. `folderId` is null if no turn runs. */
function useTurnPorts(folderId: string | null): readonly number[] {
  const preview = useStoreOf(Preview);
  const [ports, setPorts] = useState<readonly number[]>([]);

  useEffect(() => {
    if (folderId === null) return;
    let isStopped = false;
    const poll = async (): Promise<void> => {
      const found = document.hidden ? null : await preview.findTurnPorts();
      if (isStopped) return;
      if (found) setPorts((known) => (known.join() === found.join() ? known : found));
      timer = setTimeout(() => void poll(), turnPollMs);
    };
    let timer = setTimeout(() => void poll(), turnPollMs);
    return () => {
      isStopped = true;
      clearTimeout(timer);
      setPorts([]);
    };
  }, [preview, folderId]);
  return ports;
}

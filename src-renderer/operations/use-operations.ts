import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Operation, Phase } from '#contract/operation';
import { useStores } from '../use-stores';
import { inPhases } from './operations';

export function useOperations(sessionId: string, ...phases: Phase[]): Operation[] {
  const { state } = useStores().operations;
  return useStore(
    state,
    useShallow((all) => inPhases(all, sessionId, phases)),
  );
}

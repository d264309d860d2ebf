import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Operation, Phase } from '#contract/operation';
import { useStoreOf } from '../base/use-store-of';
import { inPhases, Operations } from './operations';

export function useOperations(sessionId: string, ...phases: Phase[]): Operation[] {
  const { state } = useStoreOf(Operations);
  return useStore(
    state,
    useShallow((all) => inPhases(all, sessionId, phases)),
  );
}

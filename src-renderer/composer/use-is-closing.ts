import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Closing } from './closing';

export function useIsClosing(): boolean {
  return useStore(useStoreOf(Closing).state, ({ flushId }) => flushId !== null);
}

import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Closing } from './closing';

/** True while the window is closing, and takes no more input. */
export function useIsClosing(): boolean {
  return useStore(useStoreOf(Closing).state, ({ flushId }) => flushId !== null);
}

import { useEffect } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { needingUser } from '../library/attention';
import { Library } from '../library/library';
import { afterFrame } from '../ui/after-frame';

/** Sets the window's title. The title and the app's badge show how many sessions need the user. */
export function useWindowTitle(title: string): void {
  const needing = useStore(
    useStoreOf(Library).state,
    ({ sessions }) => needingUser(sessions).length,
  );
  useEffect(() => {
    document.title = `${needing > 0 ? `(${needing}) ` : ''}${title} — Holdfast`;
  }, [title, needing]);
  useEffect(
    () => afterFrame(() => void navigator.setAppBadge(needing).catch(console.warn)),
    [needing],
  );
}

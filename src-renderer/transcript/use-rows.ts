import { useMemo, useState, useSyncExternalStore } from 'react';
import { createStore, useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { rowsOf, type Row } from './folding';
import { pacedItems } from './paced-items';
import { TranscriptStore } from './transcript-store';

/** This store is global, so that folds keep their state when the user switches sessions. */
const foldChoices = createStore<ReadonlyMap<string, boolean>>(() => new Map());

export function setFoldOpen(key: string, isOpen: boolean): void {
  foldChoices.setState((known) => new Map(known).set(key, isOpen), true);
}

export function useRows(sessionId: string): readonly Row[] {
  const transcript = useStoreOf(TranscriptStore);
  const paced = useMemo(() => pacedItems(transcript), [transcript]);
  const items = useSyncExternalStore(paced.subscribe, paced.read);
  const choices = useStore(foldChoices);
  const marked = useStore(transcript.state, ({ mark }) => mark?.position);
  const hasLater = useStore(transcript.state, (state) => state.hasLater);
  const turnId = useSession(sessionId)?.turnId ?? null;

  // Do not fold a turn that ends while the user has scrolled up to read.
  const [seen, setSeen] = useState({ turnId, keptOpen: [] as string[] });
  if (seen.turnId !== turnId) {
    const read = seen.turnId !== null && transcript.place ? [seen.turnId] : [];
    setSeen({ turnId, keptOpen: [...seen.keptOpen, ...read] });
  }

  return useMemo(() => {
    const isRunning = hasLater || items.some((item) => turnId && item.turnId === turnId);
    const { keptOpen } = seen;
    return rowsOf(items, { isRunning, runningTurnId: turnId, choices, keptOpen, marked });
  }, [items, choices, marked, hasLater, turnId, seen]);
}

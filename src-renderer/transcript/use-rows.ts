import { useMemo, useState } from 'react';
import { createStore, useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { rowsOf, type Row } from './folding';
import { TranscriptStore } from './transcript-store';
import { usePacedItems } from './use-paced-items';

/** It outlives a switch of sessions, so that a reader comes back to what they left. */
const foldChoices = createStore<ReadonlyMap<string, boolean>>(() => new Map());

export function setFoldOpen(key: string, isOpen: boolean): void {
  foldChoices.setState((known) => new Map(known).set(key, isOpen), true);
}

export function useRows(sessionId: string): readonly Row[] {
  const transcript = useStoreOf(TranscriptStore);
  const items = usePacedItems();
  const choices = useStore(foldChoices);
  const marked = useStore(transcript.state, ({ mark }) => mark?.position);
  const hasLater = useStore(transcript.state, (state) => state.hasLater);
  const turnId = useSession(sessionId)?.turnId ?? null;

  // A turn that ends while it is being read does not fold under the reader's eyes.
  const [seen, setSeen] = useState({ turnId, keptOpen: [] as string[] });
  if (seen.turnId !== turnId) {
    const read = seen.turnId !== null && transcript.place ? [seen.turnId] : [];
    setSeen({ turnId, keptOpen: [...seen.keptOpen, ...read] });
  }

  return useMemo(() => {
    const isRunning = hasLater || items.some((item) => turnId && item.turnId === turnId);
    return rowsOf(items, { isRunning, choices, keptOpen: seen.keptOpen, marked });
  }, [items, choices, marked, hasLater, turnId, seen]);
}

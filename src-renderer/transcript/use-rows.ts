import { useMemo, useState } from 'react';
import { createStore, useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { rowsOf, workKey, type Row } from './folding';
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
  const chosen = useStore(foldChoices);
  const marked = useStore(transcript.state, ({ mark }) => mark?.position);
  const hasLater = useStore(transcript.state, (state) => state.hasLater);
  const turnId = useSession(sessionId)?.turnId ?? null;

  // A turn that ends while it is being read does not fold under the reader's eyes.
  const [seen, setSeen] = useState({ turnId, keptOpen: [] as string[] });
  if (seen.turnId !== turnId) {
    const wasRead = seen.turnId !== null && transcript.place !== null;
    setSeen({
      turnId,
      keptOpen: wasRead ? [...seen.keptOpen, workKey(seen.turnId)] : seen.keptOpen,
    });
  }

  return useMemo(() => {
    const choices = new Map([...seen.keptOpen.map((key) => [key, true] as const), ...chosen]);
    const isRunning = turnId !== null && (hasLater || items.some((item) => item.turnId === turnId));
    return rowsOf(items, { isRunning, choices, marked });
  }, [items, chosen, marked, hasLater, turnId, seen]);
}

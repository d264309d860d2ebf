import { useEffect, useState } from 'react';
import { useStore } from 'zustand';
import type { UndoPreview, UndoTarget } from '../../src-preload/contract/changes';
import type { Reply } from '../../src-preload/contract/reply';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { Undoing } from '../operations/undoing';

/** What an undo would do. It is read again at `refresh`, and whenever a turn starts or ends. */
export function usePreview(sessionId: string, target: UndoTarget) {
  const undoing = useStoreOf(Undoing);
  const [reply, setReply] = useState<Reply<UndoPreview>>();
  const [refreshes, setRefreshes] = useState(0);
  const turns = useStore(useStoreOf(Library).state, ({ sessions }) =>
    [...sessions.values()]
      .flatMap(({ turnId }) => turnId ?? [])
      .sort()
      .join(),
  );

  useEffect(() => {
    let isCurrent = true;
    void undoing.preview(sessionId, target).then((read) => isCurrent && setReply(read));
    return () => void (isCurrent = false);
  }, [undoing, sessionId, target, turns, refreshes]);
  return { reply, refresh: () => setRefreshes(refreshes + 1) };
}

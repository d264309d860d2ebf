import { useEffect, useRef, useState } from 'react';
import { useStore } from 'zustand';
import type { UndoPreview, UndoTarget } from '#contract/changes';
import type { Reply } from '#contract/reply';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { Undoing } from './undoing';

/** What an undo would do. It is read again at `refresh`, and whenever a turn starts or ends. */
export function usePreview(sessionId: string, target: UndoTarget) {
  const undoing = useStoreOf(Undoing);
  const [reply, setReply] = useState<Reply<UndoPreview>>();
  // “The last turn” stays the one that it was when the dialog opened.
  const named = useRef(target);
  const [refreshes, setRefreshes] = useState(0);
  const turns = useStore(useStoreOf(Library).state, ({ sessions }) =>
    [...sessions.values()]
      .flatMap(({ turnId }) => turnId ?? [])
      .sort()
      .join(),
  );

  useEffect(
    () =>
      unlessOutdated(undoing.preview(sessionId, named.current), (read) => {
        if (read.ok) named.current = read.value.target;
        setReply(read);
      }),
    [undoing, sessionId, turns, refreshes],
  );
  return { reply, refresh: () => setRefreshes(refreshes + 1) };
}

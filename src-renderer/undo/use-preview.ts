import { useEffect, useRef, useState } from 'react';
import { useStore } from 'zustand';
import type { UndoPreview, UndoTarget } from '#contract/changes';
import type { Reply } from '#contract/reply';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { Undoing } from './undoing';

/** Loads the preview of an undo, and reloads it on `refresh` and whenever a turn starts or ends. */
export function usePreview(sessionId: string, target: UndoTarget) {
  const undoing = useStoreOf(Undoing);
  const [reply, setReply] = useState<Reply<UndoPreview>>();
  // Keep the resolved target, so that “the last turn” cannot change while the dialog is open.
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

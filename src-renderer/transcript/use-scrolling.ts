import { useEffect, useEffectEvent, useLayoutEffect, useState, type RefObject } from 'react';
import type { VirtualizerHandle } from 'virtua';
import type { TranscriptItem } from '#contract/transcript';
import { useStores } from '../use-stores';

const endSlack = 24;
const loadAhead = 800;

/** Follows the stream while the reader is at the end, and otherwise leaves the view alone. */
export function useScrolling(
  sessionId: string,
  items: readonly TranscriptItem[],
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
) {
  const { transcript } = useStores();
  const [isAtEnd, setAtEnd] = useState(true);

  // The list has to be told when items come or go at its start, in the render that does it.
  const [seen, setSeen] = useState({ items, hasShifted: false });
  if (seen.items !== items) {
    const [before, now] = [seen.items[0], items[0]];
    setSeen({ items, hasShifted: !!before && !!now && before.position !== now.position });
  }

  function follow(isFollowing: boolean): void {
    transcript.setReaderAtEnd(isFollowing);
    setAtEnd(isFollowing);
  }

  function toEnd(): void {
    follow(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  const arrive = useEffectEvent(() => {
    transcript.setReaderAtEnd(true);
    list.current?.scrollToIndex(items.length - 1, { align: 'end', offset: loadAhead });
  });
  useLayoutEffect(() => arrive(), [sessionId]);

  const onFollow = useEffectEvent(follow);
  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    let last = { top: element.scrollTop, height: element.scrollHeight };

    const onScroll = (): void => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      // The list also scrolls, as it measures its items. Only the reader moves up a steady page.
      if (top < last.top && height === last.height && height - top - clientHeight > 1)
        onFollow(false);
      else if (top > last.top && height - top - clientHeight < endSlack) onFollow(true);
      last = { top, height };
      if (top < loadAhead && !transcript.isReaderAtEnd) void transcript.loadEarlier();
    };
    const onWheel = ({ deltaY }: WheelEvent): void => {
      if (deltaY < 0 && element.scrollTop > 0) onFollow(false);
    };
    const resizes = new ResizeObserver(() => {
      if (transcript.isReaderAtEnd) element.scrollTo({ top: element.scrollHeight });
      if (element.scrollHeight <= element.clientHeight) void transcript.loadEarlier();
      last = { top: element.scrollTop, height: element.scrollHeight };
    });

    const listening = new AbortController();
    element.addEventListener('scroll', onScroll, { signal: listening.signal });
    element.addEventListener('wheel', onWheel, { signal: listening.signal, passive: true });
    resizes.observe(element);
    resizes.observe(element.firstElementChild);
    return () => {
      listening.abort();
      resizes.disconnect();
    };
  }, [scroller, transcript]);

  return { isAtEnd, hasShifted: seen.hasShifted, toEnd };
}

import {
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
  type RefObject,
} from 'react';
import type { VirtualizerHandle } from 'virtua';
import { useStore } from 'zustand';
import type { ReadingPlace } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import type { Row } from './folding';
import { TranscriptStore } from './transcript-store';

const endSlack = 24;
const loadAhead = 800;
/** How long the list may go on scrolling by itself after a jump, as it measures its items. */
const arrivalMs = 500;

/** Follows the stream while the reader is at the end, and otherwise leaves the view alone. */
export function useScrolling(
  items: readonly Row[],
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
) {
  const transcript = useStoreOf(TranscriptStore);
  const jumps = useStore(transcript.state, (state) => state.jumps);
  const [isEndInView, setEndInView] = useState(true);

  // The list has to be told when items come or go at its start, in the render that does it.
  const [seen, setSeen] = useState({ items, hasShifted: false });
  if (seen.items !== items) {
    const [before, now] = [seen.items[0], items[0]];
    setSeen({ items, hasShifted: !!before && !!now && before.position !== now.position });
  }

  const arrivesBy = useRef(0);
  const arrive = useEffectEvent(() => {
    const { place } = transcript;
    arrivesBy.current = place ? performance.now() + arrivalMs : 0;
    const index = place ? items.findIndex(({ position }) => position >= place.position) : -1;
    if (place && index >= 0) list.current?.scrollToIndex(index, { offset: place.offset });
    // The list's own way there would go on for as long as a reply grows, and pull the reader back.
    else scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });
  useLayoutEffect(() => arrive(), [jumps]);

  // A fold's line speaks of the whole turn, so near the top the turn's beginning has to be read.
  const cutAt = items[0] && 'fold' in items[0] && items[0].position;
  useEffect(() => {
    const element = scroller.current;
    const isNear = element && element.scrollHeight - element.clientHeight < loadAhead;
    if (cutAt && isNear) void transcript.loadMore('before');
  }, [transcript, scroller, cutAt]);

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    let last = { top: element.scrollTop, height: element.scrollHeight };
    /** As by a hand on the scroll bar. */
    let isHeld = false;
    /** The reader's last input asked for that, and the scrolling may not have begun yet. */
    let isGoingUp = false;

    const leaveEnd = (): void => transcript.setPlace(placeIn(element) ?? transcript.place);
    const settle = (): void => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      const below = height - top - clientHeight;
      last = { top, height };
      setEndInView(
        !transcript.place || (below < endSlack && !transcript.state.getState().hasLater),
      );
      if (height <= clientHeight || (top < loadAhead && transcript.place)) {
        void transcript.loadMore('before');
      }
      if (below < loadAhead) void transcript.loadMore('after');
    };

    const isArriving = (): boolean => performance.now() < arrivesBy.current;
    const onScroll = (): void => {
      if (isArriving()) return settle();
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      const below = height - top - clientHeight;
      // The list also scrolls, as it measures its items. Only the reader moves a steady page.
      const isSteady = height === last.height;
      const isAtEnd = below < endSlack && !transcript.state.getState().hasLater;
      if (top > last.top && isAtEnd && !isGoingUp) transcript.setPlace(null);
      else if (isSteady && (transcript.place || (top < last.top && below > 1))) leaveEnd();
      settle();
    };
    const onWheel = ({ deltaY }: WheelEvent): void => {
      arrivesBy.current = 0;
      isGoingUp = deltaY < 0;
      if (isGoingUp && element.scrollTop > 0) leaveEnd();
    };
    const onKey = ({ key, shiftKey, target }: KeyboardEvent): void => {
      isGoingUp = ['PageUp', 'ArrowUp', 'Home'].includes(key) || (key === ' ' && shiftKey);
      if (isGoingUp && !(target instanceof HTMLTextAreaElement) && element.scrollTop > 0) {
        leaveEnd();
      }
    };
    const resizes = new ResizeObserver(() => {
      // The reader may have scrolled in this very frame, before the event that tells of it.
      const hasGoneUp =
        element.scrollTop < last.top - 1 && element.scrollHeight >= last.height && isHeld;
      if (hasGoneUp) leaveEnd();
      if (!transcript.place) element.scrollTo({ top: element.scrollHeight });
      settle();
    });

    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener('scroll', onScroll, { signal });
    element.addEventListener('scrollend', () => transcript.place && !isArriving() && leaveEnd(), {
      signal,
    });
    element.addEventListener('wheel', onWheel, { signal, passive: true });
    element.addEventListener('keydown', onKey, { signal });
    element.addEventListener('pointerdown', () => ([isHeld, isGoingUp] = [true, false]), {
      signal,
    });
    window.addEventListener('pointerup', () => (isHeld = false), { signal });
    resizes.observe(element);
    resizes.observe(element.firstElementChild);
    return () => {
      listening.abort();
      resizes.disconnect();
    };
  }, [scroller, transcript]);

  /** Keeps what is in view where it is, for something that is about to open below it. */
  const stay = (): void => transcript.setPlace(scroller.current && placeIn(scroller.current));

  return { isEndInView, hasShifted: seen.hasShifted, stay };
}

/** Null while the list has yet to draw the items that were scrolled to. */
function placeIn(scroller: HTMLElement): ReadingPlace | null {
  const view = scroller.getBoundingClientRect();
  for (const item of scroller.querySelectorAll<HTMLElement>('[data-position]')) {
    const { top, bottom } = item.getBoundingClientRect();
    if (bottom <= view.top) continue;
    return top < view.bottom
      ? { position: Number(item.dataset.position), offset: view.top - top }
      : null;
  }
  return null;
}

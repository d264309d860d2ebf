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

/** Follows new output while the view is at the end, and otherwise leaves the scroll position alone. */
export function useScrolling(
  items: readonly Row[],
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
) {
  const transcript = useStoreOf(TranscriptStore);
  const jumps = useStore(transcript.state, (state) => state.jumps);
  const [isEndInView, setEndInView] = useState(true);

  // virtua needs `shift` set in the same render that adds or removes items at the start.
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
    // virtua 0.54's `scrollToIndex` would keep scrolling as a reply grows, and pull the user back.
    else scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });
  useLayoutEffect(() => arrive(), [jumps]);

  // A fold summarizes a whole turn, so load the turn's beginning if the first row is a nearby fold.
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
    /** A pointer is down, for example on the scroll bar. */
    let isHeld = false;
    /** The user's last input scrolls up, although the scrolling may not have begun yet. */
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
      // Measuring items also scrolls the list. If the height is unchanged, the user did the scrolling.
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
      // The user may have scrolled in this frame, before the scroll event has fired.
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

  /** Stops following the end, so that opening a fold does not move the view. */
  const stay = (): void => transcript.setPlace(scroller.current && placeIn(scroller.current));

  return { isEndInView, hasShifted: seen.hasShifted, stay };
}

/** Returns null until the list has rendered the items in view. */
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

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
import { composerId } from '../ui/composer-focus';
import { hasModifier } from '../ui/keys';
import type { Row } from './folding';
import { LastRowHold } from './last-row-hold';
import { TranscriptStore } from './transcript-store';

const pageKeys: Partial<Record<string, number>> = { PageUp: -1, PageDown: 1 };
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

  const [hold] = useState(() => new LastRowHold());
  const holdLastRow = useEffectEvent(() => {
    const index = items.length - 1;
    const row = scroller.current?.querySelector<HTMLElement>(`[data-row="${index}"]`);
    if (row && list.current) hold.begin(row, list.current.getItemSize(index));
  });

  const arrivesBy = useRef(0);
  const arrive = useEffectEvent(() => {
    const { place } = transcript;
    hold.release();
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

    const leaveEnd = (): void => {
      const place = placeIn(element) ?? transcript.place;
      if (place && !transcript.place) holdLastRow();
      transcript.setPlace(place);
    };
    const followEnd = (): void => {
      hold.release();
      transcript.setPlace(null);
    };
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
      hold.prolong();
      if (isArriving()) return settle();
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      const below = height - top - clientHeight;
      // Measuring items also scrolls the list. If the height is unchanged, the user did the scrolling.
      const isSteady = height === last.height;
      const isAtEnd = below < endSlack && !transcript.state.getState().hasLater;
      if (top > last.top && isAtEnd && !isGoingUp) followEnd();
      else if (isSteady && (transcript.place || (top < last.top && below > 1))) leaveEnd();
      settle();
    };
    const onWheel = ({ deltaY }: Pick<WheelEvent, 'deltaY'>): void => {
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
    // A message that is too long for its field keeps these keys until it has scrolled to its own end.
    const onComposerKey = (event: KeyboardEvent): void => {
      const { key, target, shiftKey, altKey } = event;
      const isComposer = target instanceof HTMLElement && target.id === composerId;
      const direction = pageKeys[key];
      if (!isComposer || !direction || shiftKey || altKey || hasModifier(event)) return;
      const room =
        direction < 0
          ? target.scrollTop
          : target.scrollHeight - target.clientHeight - target.scrollTop;
      if (room > 1) return;
      event.preventDefault();
      onWheel({ deltaY: direction });
      element.scrollBy({ top: direction * element.clientHeight * 0.85 });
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
    window.addEventListener('keydown', onComposerKey, { signal });
    window.addEventListener('pointerup', () => (isHeld = false), { signal });
    resizes.observe(element);
    resizes.observe(element.firstElementChild);
    return () => {
      listening.abort();
      resizes.disconnect();
      hold.release();
    };
  }, [scroller, transcript, hold]);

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

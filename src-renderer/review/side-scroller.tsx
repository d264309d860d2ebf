import { useEffect, useMemo, useRef, type ReactNode, type RefObject } from 'react';
import { useStore } from 'zustand';
import { lineCharacters } from '../content/diff/diff';
import { useReview } from './use-review';

const keySteps: Record<string, number> = { ArrowLeft: -80, ArrowRight: 80 };
/** Extra width for tabs, and for the note at the end of a truncated line. */
const spareCharacters = 40;

/** Moves all code sideways at once, while the numbers and the headers stay where they are. */
export function SideScroller({ of }: { of: RefObject<HTMLElement | null> }): ReactNode {
  const diffs = useStore(useReview().diffs.state);
  const bar = useRef<HTMLDivElement>(null);
  const longest = useMemo(() => {
    const lines = diffs
      .values()
      .flatMap(({ content }) => (content.kind === 'text' ? content.diff.lines : []));
    return Math.min(
      lineCharacters,
      lines.reduce((most, { text }) => Math.max(most, text.length), 0),
    );
  }, [diffs]);

  useEffect(() => {
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    const move = (left = 0): void => bar.current?.scrollBy({ left });
    of.current?.addEventListener(
      'wheel',
      (event) => move(event.shiftKey ? event.deltaX || event.deltaY : event.deltaX),
      options,
    );
    of.current?.addEventListener(
      'keydown',
      ({ key, target }) => target === of.current && move(keySteps[key]),
      options,
    );
    return () => listening.abort();
  }, [of]);

  return (
    <div
      ref={bar}
      role="group"
      aria-label="Scroll sideways"
      tabIndex={0}
      className="shrink-0 overflow-x-auto font-mono text-xs"
      onScroll={({ currentTarget }) =>
        of.current?.style.setProperty('--shift', String(currentTarget.scrollLeft))
      }
    >
      <div className="h-px" style={{ width: `calc(${longest + spareCharacters}ch + 50%)` }} />
    </div>
  );
}

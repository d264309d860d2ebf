import { useEffect, type RefObject } from 'react';
import type { Mark } from './transcript-store';

const maxRanges = 1000;

/** Highlights the search words, and scrolls to their first match in the marked item. */
export function useHighlight(scroller: RefObject<HTMLElement | null>, mark: Mark | null): void {
  useEffect(() => {
    const element = scroller.current;
    if (!element || !mark) return;
    let isInView = false;
    let frame = 0;

    const paint = (): void => {
      const ranges = rangesOf(mark.words, element);
      CSS.highlights.set('match', new Highlight(...ranges));
      const item = element.querySelector(`[data-position="${mark.position}"]`);
      const first = ranges.find(({ startContainer }) => item?.contains(startContainer));
      if (isInView || !first || !item?.checkVisibility({ visibilityProperty: true })) return;
      isInView = true;
      const below = first.getBoundingClientRect().bottom - element.getBoundingClientRect().bottom;
      if (below > 0) first.startContainer.parentElement?.scrollIntoView({ block: 'center' });
    };
    const paintSoon = (): void => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(paint);
    };

    const changes = new MutationObserver(paintSoon);
    changes.observe(element, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ['style'],
    });
    paintSoon();
    return () => {
      changes.disconnect();
      cancelAnimationFrame(frame);
      CSS.highlights.delete('match');
    };
  }, [scroller, mark]);
}

function rangesOf(words: readonly string[], root: Node): Range[] {
  const pattern = new RegExp(words.map((word) => RegExp.escape(word)).join('|'), 'giu');
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    for (const { index, 0: match } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      if (ranges.push(range) === maxRanges) return ranges;
    }
  }
  return ranges;
}

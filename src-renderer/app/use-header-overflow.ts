import { useEffect, type RefObject } from 'react';

/**
 * The header's parts in the order in which they are hidden. A part is hidden when the title is
 * truncated and narrower than the part's number of pixels. So details go first, and buttons stay
 * longer.
 */
const minTitleWidths = {
  usage: 320,
  parent: 320,
  project: 320,
  label: 320,
  branch: 240,
  running: 200,
  'run-check': 150,
  preview: 150,
  run: 150,
  terminal: 150,
  changes: 100,
};

/** Marks the header's `data-part` elements as `hidden`, one kind after another, until the title has room. */
export function useHeaderOverflow(header: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const element = header.current;
    if (!element) return;
    const fit = (): void => fitParts(element);
    const resizes = new ResizeObserver(fit);
    const changes = new MutationObserver(fit);
    resizes.observe(element);
    changes.observe(element, { subtree: true, childList: true, characterData: true });
    return () => {
      resizes.disconnect();
      changes.disconnect();
    };
  }, [header]);
}

function fitParts(header: HTMLElement): void {
  const title = header.querySelector('h1');
  const parts = [...header.querySelectorAll<HTMLElement>('[data-part]')];
  for (const part of parts) part.hidden = false;
  for (const [kind, width] of Object.entries(minTitleWidths)) {
    if (!title || title.clientWidth >= Math.min(title.scrollWidth, width)) return;
    for (const part of parts) part.hidden ||= part.dataset.part === kind;
  }
}

import { useEffect, useState, type RefObject } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Toasts } from '../ui/toasts';

/**
 * True while something has to appear in front of an element. Menus and dialogs are all mounted directly in
 * the body, so watching the body's children finds every one. A notice counts only if it overlaps the element.
 */
export function useIsCovered(element: RefObject<HTMLElement | null>): boolean {
  const { toasts } = useStore(useStoreOf(Toasts).state);
  const [isCovered, setCovered] = useState(false);

  useEffect(() => {
    const check = (): void => {
      const area = element.current?.getBoundingClientRect();
      const notices = [...document.querySelectorAll('[aria-label=Notices] > *')];
      const hasPopup = document.querySelector('body > [role=dialog], body > [data-menu]') !== null;
      setCovered(
        hasPopup || notices.some((one) => area && overlap(area, one.getBoundingClientRect())),
      );
    };
    const popups = new MutationObserver(check);
    const resizes = new ResizeObserver(check);
    popups.observe(document.body, { childList: true });
    if (element.current) resizes.observe(element.current);
    return () => {
      popups.disconnect();
      resizes.disconnect();
    };
  }, [element, toasts]);
  return isCovered;
}

function overlap(a: DOMRect, b: DOMRect): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

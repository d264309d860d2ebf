import { useState, type ReactNode } from 'react';
import type { MenuEntry, MenuRequest } from './menu-entry';
import { onDemand } from './on-demand';
import { menusOfButtons } from './page-actions';

const MenuPopup = onDemand(() => import('./menu-popup'));

type Opening = Pick<
  React.MouseEvent<HTMLElement>,
  'type' | 'currentTarget' | 'clientX' | 'clientY' | 'detail' | 'preventDefault'
>;

/** A menu for a button or a right click. Its code is loaded and its entries are built when it opens. */
export function useMenu(label: string, entries: () => readonly MenuEntry[]) {
  const [request, setRequest] = useState<MenuRequest | null>(null);
  const open = (event: Opening): void => {
    event.preventDefault();
    const opener = event.currentTarget;
    const isAtPointer = event.type === 'contextmenu';
    // A button that has overflowed into a menu has no position, so its own menu opens at its toolbar.
    const anchor = opener.hidden ? (opener.parentElement ?? opener) : opener;
    const at = isAtPointer
      ? new DOMRect(event.clientX, event.clientY)
      : anchor.getBoundingClientRect();
    // A click that comes from a key, a shortcut or the palette has a click count of zero.
    const isByKey = !isAtPointer && event.detail === 0;
    const focused = document.activeElement;
    const returnTo = isByKey && focused instanceof HTMLElement ? focused : opener;
    setRequest({ label, at, returnTo, isByKey });
  };

  const popup: ReactNode = request && (
    <MenuPopup request={request} entries={entries()} onClose={() => setRequest(null)} />
  );
  const trigger = {
    'aria-haspopup': 'menu',
    'aria-expanded': request !== null,
    onClick: open,
    ref: (button: HTMLButtonElement | null): void => {
      if (button) menusOfButtons.set(button, { label, entries });
    },
  } as const;
  return { popup, trigger, open };
}

import { useState, type ReactNode } from 'react';
import type { MenuEntry, MenuRequest } from './menu-entry';
import { onDemand } from './on-demand';

const MenuPopup = onDemand(() => import('./menu-popup'));

type Opening = Pick<
  React.MouseEvent<HTMLElement>,
  'type' | 'currentTarget' | 'clientX' | 'clientY' | 'preventDefault'
>;

/** A menu for a button or a right click. Its code is loaded and its entries are built when it opens. */
export function useMenu(label: string, entries: () => readonly MenuEntry[]) {
  const [request, setRequest] = useState<MenuRequest | null>(null);
  const open = (event: Opening): void => {
    event.preventDefault();
    const opener = event.currentTarget;
    const isAtPointer = event.type === 'contextmenu';
    const at = isAtPointer
      ? new DOMRect(event.clientX, event.clientY)
      : opener.getBoundingClientRect();
    setRequest({ label, at, opener });
  };

  const popup: ReactNode = request && (
    <MenuPopup request={request} entries={entries()} onClose={() => setRequest(null)} />
  );
  const trigger = {
    'aria-haspopup': 'menu',
    'aria-expanded': request !== null,
    onClick: open,
  } as const;
  return { popup, trigger, open };
}

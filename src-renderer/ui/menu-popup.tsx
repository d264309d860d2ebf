import { Check, Square, SquareCheck } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import type { ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { focusComposer } from './composer-focus';
import type { MenuEntry, MenuRequest } from './menu-entry';

interface MenuPopupProps {
  readonly request: MenuRequest;
  readonly entries: readonly MenuEntry[];
  readonly onClose: () => void;
}

export default function MenuPopup({ request, entries, onClose }: MenuPopupProps): ReactNode {
  const { at, returnTo, label, isByKey } = request;
  const restoreFocus = (event: Event): void => {
    event.preventDefault();
    if (document.activeElement !== document.body) return;
    if (returnTo !== document.body && returnTo.checkVisibility()) returnTo.focus();
    else focusComposer();
  };
  const first = isByKey
    ? entries.find((entry) => typeof entry === 'object' && 'run' in entry)
    : null;

  return createPortal(
    <div role="region" data-menu aria-label={`${label} menu`}>
      <Menu.Root open modal={false} onOpenChange={onClose}>
        <Menu.Trigger asChild>
          <span
            aria-hidden
            className="pointer-events-none fixed"
            style={{ left: at.x, top: at.y, width: at.width, height: at.height }}
          />
        </Menu.Trigger>
        <Menu.Content
          loop
          tabIndex={0}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          aria-label={label}
          aria-labelledby={undefined}
          onCloseAutoFocus={restoreFocus}
          className="floating max-h-[min(28rem,var(--radix-popper-available-height))] max-w-84 min-w-44 overflow-y-auto p-1"
        >
          {entries.map((entry, index) => (
            <MenuRow key={index} entry={entry} takesFocus={entry === first} />
          ))}
        </Menu.Content>
      </Menu.Root>
    </div>,
    document.body,
  );
}

const focus = (item: HTMLElement | null): void => item?.focus({ preventScroll: true });

function MenuRow({ entry, takesFocus }: { entry: MenuEntry; takesFocus: boolean }): ReactNode {
  if (entry === 'separator') return <Menu.Separator className="my-1 border-t" />;
  if ('note' in entry) {
    return <Menu.Label className="px-2 py-1 text-xs text-soft">{entry.note}</Menu.Label>;
  }

  const { label, hint, isChosen, isOn, run } = entry;
  const isChecked = isOn ?? isChosen;
  const role = isOn === undefined ? 'menuitemradio' : 'menuitemcheckbox';
  return (
    <Menu.Item
      ref={takesFocus ? focus : undefined}
      className="menu-row"
      textValue={label}
      {...(isChecked !== undefined && { role, 'aria-checked': isChecked })}
      onSelect={(event) => {
        if (isOn !== undefined) event.preventDefault();
        run();
      }}
    >
      <span className="min-w-0 flex-1">
        <span className="block truncate">{label}</span>
        {hint && <span className="line-clamp-2 text-xs text-soft">{hint}</span>}
      </span>
      {isOn !== undefined &&
        (isOn ? <SquareCheck className="text-accent" /> : <Square className="text-soft" />)}
      {isChosen !== undefined && <Check className={isChosen ? 'text-accent' : 'invisible'} />}
    </Menu.Item>
  );
}

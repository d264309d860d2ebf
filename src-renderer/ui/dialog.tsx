import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { Button, IconButton } from './button';
import { rememberFocus } from './remember-focus';

interface DialogProps {
  readonly title: string;
  /** The content supplies its own heading and padding. */
  readonly isBare?: boolean;
  readonly width?: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

export function Dialog({
  title,
  isBare,
  width = 'w-110',
  onClose,
  children,
}: DialogProps): ReactNode {
  const [returnFocus] = useState(rememberFocus);

  // If the dialog's action has moved the focus somewhere, leave it there.
  const restoreFocus = (event: Event): void => {
    event.preventDefault();
    if (document.activeElement === document.body) returnFocus();
  };

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-20 bg-scrim [[role=dialog]~&]:z-30" />
        <Radix.Content
          aria-describedby={undefined}
          onCloseAutoFocus={restoreFocus}
          className={`floating fixed top-[8vh] left-1/2 flex max-h-[84vh] max-w-[94vw] -translate-x-1/2 flex-col ${width}`}
        >
          <Radix.Title
            className={
              isBare ? 'sr-only' : 'truncate px-5 pt-4 pr-12 pb-2 text-lg font-semibold shrink-0'
            }
          >
            {title}
          </Radix.Title>
          {isBare ? (
            children
          ) : (
            <div className="min-h-0 space-y-4 overflow-y-auto px-5 pt-1 pb-5">{children}</div>
          )}
          {!isBare && (
            <IconButton
              icon={X}
              label="Close"
              className="absolute top-3.5 right-3"
              onClick={onClose}
            />
          )}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

type DialogButtonsProps = ComponentProps<typeof Button> & { readonly onCancel: () => void };

/** Cancel, and a button that submits the form unless its props say otherwise. */
export function DialogButtons({ onCancel, ...action }: DialogButtonsProps): ReactNode {
  return (
    <div className="flex justify-end gap-2">
      <Button onClick={onCancel}>Cancel</Button>
      <Button look="primary" type="submit" {...action} />
    </div>
  );
}

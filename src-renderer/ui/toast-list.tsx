import { X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Button, IconButton } from './button';
import { Toasts, type Toast } from './toasts';

const shownMs = 10_000;

export function ToastList(): ReactNode {
  const { toasts } = useStore(useStoreOf(Toasts).state);
  return (
    <section
      aria-label="Notices"
      aria-live="polite"
      className="pointer-events-auto fixed top-14 right-4 z-25 max-w-96 in-data-panel:right-auto in-data-panel:left-[calc(anchor(--page_left,0px)+1rem)] space-y-2"
    >
      {toasts.map((toast) => (
        <ToastRow key={toast.id} toast={toast} />
      ))}
    </section>
  );
}

function ToastRow({ toast: { id, text, action } }: { toast: Toast }): ReactNode {
  const toasts = useStoreOf(Toasts);
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    const timer = isHeld ? undefined : setTimeout(() => toasts.dismiss(id), shownMs);
    return () => clearTimeout(timer);
  }, [toasts, id, isHeld]);

  const act = (): void => {
    action?.run();
    toasts.dismiss(id);
  };
  return (
    <div
      className="floating flex items-center gap-2 py-1.5 pr-1.5 pl-3"
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
    >
      <span className="flex-1 wrap-anywhere whitespace-pre-wrap select-text">{text}</span>
      {action && <Button onClick={act}>{action.label}</Button>}
      <IconButton icon={X} label="Close notice" onClick={() => toasts.dismiss(id)} />
    </div>
  );
}

import { ChevronRight, type LucideIcon } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { RevealedContext } from './revealed';

/** Remembers which rows are open, because a row is unmounted when it scrolls out of view. */
const choices = new Map<string, boolean>();

interface DisclosureProps {
  readonly id: string;
  readonly icon: LucideIcon;
  readonly summary: string;
  readonly detail?: string;
  readonly status?: ReactNode;
  /** A CSS class that replaces the summary's default grey. */
  readonly tone?: string;
  readonly whileClosed?: ReactNode;
  readonly startsOpen?: boolean;
  readonly children: ReactNode;
}

export function Disclosure({
  id,
  icon: Icon,
  startsOpen = false,
  ...props
}: DisclosureProps): ReactNode {
  const isRevealed = use(RevealedContext);
  const [choice, setOpen] = useState(isRevealed ? undefined : choices.get(id));
  const isOpen = choice ?? (isRevealed || startsOpen);
  const toggle = (): void => {
    choices.set(id, !isOpen);
    setOpen(!isOpen);
  };

  return (
    <div>
      <button
        type="button"
        aria-expanded={isOpen}
        className="group flex h-7 w-full items-center gap-2 rounded-md text-left text-soft hover:text-ink"
        onClick={toggle}
      >
        <Icon className={`size-3.5 ${props.tone ?? ''}`} />
        <span className={`${props.detail ? 'shrink-0' : 'truncate'} ${props.tone ?? ''}`}>
          {props.summary}
        </span>
        {props.detail && !isOpen && <span className="truncate italic">{props.detail}</span>}
        <ChevronRight
          className={`size-3 ${isOpen ? 'rotate-90' : 'opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100'}`}
        />
        <span className="ml-auto flex shrink-0 items-center gap-1.5 text-xs">{props.status}</span>
      </button>
      {isOpen ? (
        <div className="space-y-2 pt-0.5 pb-2 pl-5.5">{props.children}</div>
      ) : (
        props.whileClosed
      )}
    </div>
  );
}

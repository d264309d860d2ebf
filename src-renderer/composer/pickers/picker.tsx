import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/button';
import { useMenu } from '../../ui/menu';
import type { MenuEntry } from '../../ui/menu-entry';

interface PickerProps {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly value: string;
  /** What the button reads, if not just the value. */
  readonly face?: string;
  /** Something that limits the value's truth. */
  readonly caveat?: string | null;
  /** `set` stands out as a departure from the usual, and `risk` as a danger. */
  readonly tone?: keyof typeof tones;
  readonly entries: () => readonly MenuEntry[];
  readonly onOpen?: () => void;
}

const tones = {
  plain: '',
  lead: 'text-ink! font-medium',
  set: 'bg-accent/10 text-accent!',
  risk: 'bg-danger/10 text-danger! font-medium',
};

export function Picker(props: PickerProps): ReactNode {
  const { icon: Icon, label, value, face = value, caveat, tone = 'plain', entries, onOpen } = props;
  const { trigger, popup, open } = useMenu(label, entries);
  return (
    <>
      <Button
        look="quiet"
        aria-label={`${label}: ${value}`}
        aria-description={caveat ?? undefined}
        title={`${label}: ${value}`}
        className={tones[tone]}
        {...trigger}
        onClick={(event) => {
          open(event);
          onOpen?.();
        }}
      >
        <Icon className="size-3.5" />
        {face && <span className="max-w-36 truncate">{face}</span>}
        {caveat && <span className="text-xs font-normal text-warn">{caveat}</span>}
      </Button>
      {popup}
    </>
  );
}

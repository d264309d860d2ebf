import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { commands, type CommandId } from '#contract/commands';
import { Button } from '../../ui/button';
import { withModifier } from '../../ui/keys';
import { useMenu } from '../../ui/menu';
import type { MenuEntry } from '../../ui/menu-entry';

interface PickerProps {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly value: string;
  /** The button's text. Defaults to `value`. */
  readonly caption?: string;
  /** A short warning beside the value, such as "not enforced". */
  readonly caveat?: string | null;
  /** `set` highlights a value that is not the default, and `risk` a dangerous value. */
  readonly tone?: keyof typeof tones;
  readonly entries: () => readonly MenuEntry[];
  readonly onOpen?: () => void;
}

const commandsByLabel: Partial<Record<string, CommandId>> = {
  Model: 'model',
  Permissions: 'permissions',
};

const tones = {
  plain: '',
  lead: 'text-ink! font-medium',
  set: 'bg-accent/10 text-accent!',
  risk: 'bg-danger/10 text-danger! font-medium',
};

export function Picker(props: PickerProps): ReactNode {
  const {
    icon: Icon,
    label,
    value,
    caption = value,
    caveat,
    tone = 'plain',
    entries,
    onOpen,
  } = props;
  const { trigger, popup, open } = useMenu(label, entries);
  const command = commandsByLabel[label];
  const keys = command && commands[command].keys;
  return (
    <>
      <Button
        look="quiet"
        aria-label={`${label}: ${value}`}
        aria-description={caveat ?? undefined}
        title={[`${label}: ${value}`, keys && `(${withModifier(keys)})`].filter(Boolean).join(' ')}
        data-command={command}
        className={tones[tone]}
        {...trigger}
        onClick={(event) => {
          open(event);
          onOpen?.();
        }}
      >
        <Icon className="size-3.5" />
        {caption && <span className="max-w-36 truncate in-data-compact:hidden">{caption}</span>}
        {caveat && (
          <span className="text-xs font-normal text-warn in-data-compact:hidden">{caveat}</span>
        )}
      </Button>
      {popup}
    </>
  );
}

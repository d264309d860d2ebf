import type { ReactNode } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';

export interface Question {
  readonly title: string;
  readonly text: string;
  /** What the question is about, such as files or commits. */
  readonly items?: readonly string[];
  readonly choices: readonly {
    readonly label: string;
    readonly look: 'plain' | 'primary' | 'danger';
    readonly run: () => unknown;
  }[];
}

export default function QuestionDialog({
  title,
  text,
  items,
  choices,
  onClose,
}: Question & { onClose: () => void }): ReactNode {
  return (
    <Dialog title={title} width="w-130" onClose={onClose}>
      <p className="wrap-anywhere text-soft">{text}</p>
      {items && (
        <ul
          tabIndex={items.length > 8 ? 0 : undefined}
          className="verbatim max-h-56 space-y-1 overflow-y-auto rounded-lg bg-well px-3 py-2"
        >
          {items.map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ul>
      )}
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        {choices.map(({ label, look, run }) => (
          <Button key={label} look={look} onClick={() => (onClose(), void run())}>
            {label}
          </Button>
        ))}
      </div>
    </Dialog>
  );
}

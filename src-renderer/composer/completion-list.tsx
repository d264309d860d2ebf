import type { ReactNode } from 'react';
import type { Completion } from './use-completion';

export function CompletionList({ completion }: { completion: Completion }): ReactNode {
  const { listId, label, options, index, accept } = completion;
  if (options.length === 0) return null;

  return (
    <ul
      id={listId}
      role="listbox"
      aria-label={label}
      tabIndex={-1}
      className="floating absolute inset-x-0 bottom-full mb-2 max-h-[min(16rem,35vh)] overflow-y-auto p-1"
      // Keep the focus in the textarea.
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map((option, at) => (
        <li
          key={option.id}
          id={`${listId}-${at}`}
          ref={at === index ? (row) => void row?.scrollIntoView({ block: 'nearest' }) : undefined}
          role="option"
          aria-selected={at === index}
          className="menu-row hover:bg-hover"
          onClick={() => accept(option)}
        >
          <span className="max-w-full shrink-0 truncate">{option.name}</span>
          <span className="truncate text-xs text-soft">{option.description}</span>
        </li>
      ))}
    </ul>
  );
}

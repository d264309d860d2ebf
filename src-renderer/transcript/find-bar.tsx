import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { IconButton } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { Finder } from './finder';

export function FindBar(): ReactNode {
  const finder = useStoreOf(Finder);
  const { openings, phrase, positions, current } = useStore(finder.state);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.select(), [openings]);
  if (openings === 0) return null;

  const close = (): void => {
    finder.close();
    focusComposer();
  };
  return (
    <div
      role="search"
      className="floating absolute top-2 right-4 z-10! flex max-w-[calc(100%-2rem)] items-center gap-0.5 p-1"
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.preventDefault();
        close();
      }}
    >
      <input
        ref={field}
        aria-label="Find in this session"
        placeholder="Find"
        maxLength={1000}
        spellCheck={false}
        value={phrase}
        className="h-7 w-44 min-w-0 rounded-md px-2"
        onChange={({ currentTarget }) => finder.setPhrase(currentTarget.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && finder.step(shiftKey ? 1 : -1)}
      />
      <span
        role="status"
        className="min-w-16 px-1 text-right text-xs whitespace-nowrap text-soft tabular-nums"
      >
        {positions && (positions.length > 0 ? `${current + 1} of ${positions.length}` : 'No match')}
      </span>
      <IconButton icon={ChevronUp} label="Earlier match" onClick={() => finder.step(-1)} />
      <IconButton icon={ChevronDown} label="Later match" onClick={() => finder.step(1)} />
      <IconButton icon={X} label="Close find" onClick={close} />
    </div>
  );
}

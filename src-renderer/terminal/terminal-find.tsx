import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { IconButton } from '../ui/button';
import type { XtermView } from './xterm-view';

const decorations = {
  matchBackground: '#f5c84266',
  matchOverviewRuler: '#f5c842',
  activeMatchBorder: '#c98a00',
  activeMatchColorOverviewRuler: '#c98a00',
};

interface TerminalFindProps {
  readonly view: XtermView;
  /** The field takes the focus whenever this changes. */
  readonly openings: number;
  readonly onClose: () => void;
}

export function TerminalFind({ view, openings, onClose }: TerminalFindProps): ReactNode {
  const { search } = view;
  const field = useRef<HTMLInputElement>(null);
  const [summary, setSummary] = useState('');
  useEffect(() => field.current?.select(), [openings]);
  useEffect(() => {
    const listener = search.onDidChangeResults(({ resultIndex, resultCount }) => {
      const place = resultIndex < 0 ? 'Over' : `${resultIndex + 1} of`;
      setSummary(resultCount > 0 ? `${place} ${resultCount}` : 'No match');
    });
    return () => listener.dispose();
  }, [search]);

  const find = (direction: 'findPrevious' | 'findNext', incremental = false): void => {
    const phrase = field.current?.value ?? '';
    search[direction](phrase, { decorations, incremental });
    if (!phrase) setSummary('');
  };
  const close = (): void => {
    search.clearDecorations();
    view.focus();
    onClose();
  };

  return (
    <div
      role="search"
      className="floating absolute top-0 right-4 z-10! flex max-w-[calc(100%-2rem)] items-center gap-0.5 p-1"
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <input
        ref={field}
        aria-label="Find in the terminal"
        placeholder="Find"
        maxLength={1000}
        spellCheck={false}
        className="h-7 w-44 min-w-0 rounded-md px-2"
        onChange={() => find('findPrevious', true)}
        onKeyDown={({ key, shiftKey }) =>
          key === 'Enter' && find(shiftKey ? 'findNext' : 'findPrevious')
        }
      />
      <span
        role="status"
        className="min-w-16 px-1 text-right text-xs whitespace-nowrap text-soft tabular-nums"
      >
        {summary}
      </span>
      <IconButton icon={ChevronUp} label="Earlier match" onClick={() => find('findPrevious')} />
      <IconButton icon={ChevronDown} label="Later match" onClick={() => find('findNext')} />
      <IconButton icon={X} label="Close find" onClick={close} />
    </div>
  );
}

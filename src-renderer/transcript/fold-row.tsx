import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Fold } from './folding';

interface FoldRowProps {
  readonly fold: Fold;
  readonly position: number;
  readonly onToggle: () => void;
}

export function FoldRow({ fold, position, onToggle }: FoldRowProps): ReactNode {
  const { kind, summary, detail, isOpen } = fold;
  return (
    <button
      type="button"
      data-position={position}
      aria-expanded={isOpen}
      className="flex h-7 w-full items-center gap-2 rounded-md text-left text-soft hover:text-ink"
      onClick={onToggle}
    >
      <ChevronRight className={`size-3.5 ${isOpen ? 'rotate-90' : ''}`} />
      <span className="truncate">
        <span className={kind === 'work' ? 'font-medium' : ''}>{summary}</span>
        {detail && ` · ${detail}`}
      </span>
    </button>
  );
}

import type { ReactNode } from 'react';
import type { ChangedFile } from '#contract/changes';

/** A binary file has null counts. */
export function LineCounts({ added, removed }: Pick<ChangedFile, 'added' | 'removed'>): ReactNode {
  if (added === null || removed === null) return <span className="text-xs text-soft">binary</span>;
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs tabular-nums">
      <span className={added > 0 ? 'text-good' : 'text-soft'}>+{added}</span>
      <span className={removed > 0 ? 'text-danger' : 'text-soft'}>−{removed}</span>
    </span>
  );
}

import type { ReactNode } from 'react';

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs tabular-nums">
      <span className={added > 0 ? 'text-good' : 'text-soft'}>+{added}</span>
      <span className={removed > 0 ? 'text-danger' : 'text-soft'}>−{removed}</span>
    </span>
  );
}

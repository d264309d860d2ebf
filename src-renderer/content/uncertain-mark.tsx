import { CircleHelp } from 'lucide-react';
import type { ReactNode } from 'react';

export function UncertainMark({ reason }: { reason: string }): ReactNode {
  return (
    <span role="img" aria-label="Uncertain" title={reason} className="flex shrink-0 text-warn">
      <CircleHelp className="size-3.5" />
    </span>
  );
}

import type { ReactNode } from 'react';

interface ProgramRowProps {
  readonly name: string;
  readonly detail?: string;
  readonly children: ReactNode;
  readonly below?: ReactNode;
}

export function ProgramRow({ name, detail, children, below }: ProgramRowProps): ReactNode {
  return (
    <li className="px-3">
      <div className="flex min-h-11 items-center gap-2 py-1">
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{name}</p>
          <p className="truncate font-mono text-xs text-soft select-text" title={detail}>
            {detail}
          </p>
        </div>
        {children}
      </div>
      <div className="space-y-2 pb-3 empty:hidden">{below}</div>
    </li>
  );
}

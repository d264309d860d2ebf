import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Severity } from '#contract/transcript';

const tones = {
  info: { Icon: Info, icon: 'text-soft', box: 'bg-well' },
  warning: { Icon: TriangleAlert, icon: 'text-warn', box: 'border-warn/30 bg-warn/5' },
  error: { Icon: CircleAlert, icon: 'text-danger', box: 'border-danger/30 bg-danger/5' },
};

interface CalloutProps {
  readonly tone: Severity;
  readonly role?: 'alert';
  readonly children: ReactNode;
  readonly actions?: ReactNode;
}

export function Callout({ tone, role, children, actions }: CalloutProps): ReactNode {
  const { Icon, icon, box } = tones[tone];
  return (
    <div role={role} className={`flex gap-2.5 rounded-lg border px-3 py-2 ${box}`}>
      <Icon className={`mt-0.5 ${icon}`} />
      <div className="min-w-0 flex-1 space-y-2">
        <div className="space-y-2 wrap-anywhere whitespace-pre-wrap select-text">{children}</div>
        {actions && <div className="flex flex-wrap gap-2 pb-1">{actions}</div>}
      </div>
    </div>
  );
}

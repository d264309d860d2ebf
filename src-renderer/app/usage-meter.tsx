import type { ReactNode } from 'react';
import type { Usage } from '#contract/session';

function percentOf({ used, size }: Usage): number {
  return size > 0 ? Math.min(100, Math.round((used / size) * 100)) : 0;
}

export function describeUsage(usage: Usage): string {
  const { cost } = usage;
  const price = cost && cost.amount > 0 && `${cost.amount.toFixed(2)} ${cost.currency}`;
  return [`${percentOf(usage)}%`, price].filter(Boolean).join(' · ');
}

export function UsageMeter({ usage }: { usage: Usage }): ReactNode {
  const percent = percentOf(usage);
  const tokens = `${usage.used.toLocaleString()} of ${usage.size.toLocaleString()} tokens`;
  return (
    <span
      data-part="usage"
      className="mr-2 flex shrink-0 items-center gap-2 text-xs text-soft tabular-nums"
      title={`Context: ${tokens}`}
    >
      <span
        role="meter"
        aria-label="Context used"
        aria-valuenow={percent}
        aria-valuetext={tokens}
        className="h-1 w-10 overflow-hidden rounded-full bg-chosen"
      >
        <span
          className={`block h-full ${percent > 80 ? 'bg-warn' : 'bg-soft'}`}
          style={{ width: `${percent}%` }}
        />
      </span>
      <span>{describeUsage(usage)}</span>
    </span>
  );
}

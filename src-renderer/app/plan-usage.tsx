import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeTime } from '#contract/describe-time';
import type { UsageWindow } from '#contract/settings';
import { useSetup } from '../library/use-library';
import { everyMinute, useNow } from '../ui/ticker';

const warnAtPercent = 80;

/**
 * Shows how much of its plan the agent's account has used. The most used limit is shown, and the
 * tooltip lists all limits.
 */
export function PlanUsage({ agentId }: { agentId: string | null }): ReactNode {
  const now = useNow(everyMinute);
  const reported = useSetup().agents.find(({ id }) => id === agentId)?.offer?.planUsage ?? [];
  const windows = reported
    .filter(({ resetsAt }) => resetsAt === null || resetsAt > now)
    .toSorted((a, b) => b.usedPercent - a.usedPercent);
  const [fullest] = windows;
  if (!fullest) return null;

  return (
    <p
      role="meter"
      aria-label="Plan usage"
      aria-valuenow={Math.min(100, Math.round(fullest.usedPercent))}
      aria-valuetext={describe(fullest)}
      title={windows.map(describe).join('\n')}
      className={`flex items-center justify-end gap-1.5 px-1 text-xs tabular-nums ${fullest.usedPercent >= warnAtPercent ? 'text-warn' : 'text-soft'}`}
    >
      <Gauge className="size-3" /> {describe(fullest)}
    </p>
  );
}

function describe({ name, usedPercent, resetsAt }: UsageWindow): string {
  const reset = resetsAt ? `, resets at ${describeTime(resetsAt)}` : '';
  return `${Math.round(usedPercent)}% of the ${name} limit used${reset}`;
}

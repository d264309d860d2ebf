import { CircleCheck, CircleDashed, CircleX, Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CheckStatus } from '#contract/checks';
import { Spinner } from '../ui/status';

export function CheckIcon({ status }: { status: CheckStatus }): ReactNode {
  if (status === 'checking') return <Spinner />;
  if (status === 'waiting') return <Hourglass className="size-3.5" />;
  if (status === 'passed') return <CircleCheck className="size-3.5 text-good" />;
  if (status === 'failed') return <CircleX className="size-3.5 text-danger" />;
  return <CircleDashed className="size-3.5" />;
}

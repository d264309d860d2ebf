import { CircleAlert, CirclePause, Hand, LoaderCircle, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionStatus } from '#contract/session';

export const statusLabels: Record<SessionStatus, string> = {
  idle: 'Idle',
  starting: 'Starting',
  running: 'Running',
  waiting: 'Waiting for you',
  stopping: 'Stopping',
  stopped: 'Stopped',
  interrupted: 'Interrupted',
  failed: 'Failed',
};

export function canStop(status: SessionStatus | undefined): boolean {
  return status === 'starting' || status === 'running' || status === 'waiting';
}

/** Steps, not a smooth turn: that would repaint the window sixty times a second. */
export function Spinner(): ReactNode {
  return <LoaderCircle className="size-3.5 animate-[spin_1s_steps(8)_infinite] text-accent" />;
}

export function StatusIcon({ status }: { status: SessionStatus }): ReactNode {
  switch (status) {
    case 'idle':
      return null;
    case 'waiting':
      return <Hand className="size-3.5 text-warn" />;
    case 'stopped':
      return <CirclePause className="size-3.5 text-soft" />;
    case 'interrupted':
      return <ZapOff className="size-3.5 text-warn" />;
    case 'failed':
      return <CircleAlert className="size-3.5 text-danger" />;
    default:
      return <Spinner />;
  }
}

import { CircleAlert, CirclePause, Hand, LoaderCircle, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionStatus } from '#contract/session';
import { everySecond, useNow } from './ticker';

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

/** A timer rotates the spinner, because even a stepped CSS animation wakes the compositor every frame. */
export function Spinner(): ReactNode {
  const quarters = (useNow(everySecond) / 1000) % 4;
  return (
    <LoaderCircle
      className="size-3.5 text-accent motion-reduce:rotate-none!"
      style={{ rotate: `${quarters * 90}deg` }}
    />
  );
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

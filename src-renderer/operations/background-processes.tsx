import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BackgroundProcess } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { Button } from '../ui/button';
import { TurnControls } from './turn-controls';

const linkedPorts = 3;

interface BackgroundProcessesProps {
  readonly sessionId: string;
  readonly processes: readonly BackgroundProcess[];
}

export function BackgroundProcesses({ sessionId, processes }: BackgroundProcessesProps): ReactNode {
  const turns = useStoreOf(TurnControls);
  if (processes.length === 0) return null;
  return (
    <ul
      aria-label="Background processes"
      className="max-h-28 divide-y overflow-y-auto rounded-lg border"
    >
      {processes.map(({ id, pid, command, ports = [] }) => (
        <li key={id} className="flex h-9 items-center gap-2 pr-1 pl-3">
          <Activity className="size-3.5 text-good" />
          <code className="min-w-0 flex-1 truncate text-xs select-text" title={command}>
            {command}
          </code>
          {ports.slice(0, linkedPorts).map((port) => (
            <a
              key={port}
              href={`http://localhost:${port}`}
              target="_blank"
              rel="noreferrer"
              className="text-xs text-accent underline underline-offset-2"
            >
              localhost:{port}
            </a>
          ))}
          {pid !== null && <span className="text-xs text-soft">pid {pid}</span>}
          <Button look="quiet" onClick={() => turns.stopProcess(sessionId, id)}>
            Stop process
          </Button>
        </li>
      ))}
    </ul>
  );
}

import { Activity } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { BackgroundProcess } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { TerminalOutput } from '../content/terminal-output';
import { WebLink } from '../content/web-link';
import { Button } from '../ui/button';
import { TurnControls } from './turn-controls';

const linkedPorts = 3;

interface BackgroundProcessesProps {
  readonly sessionId: string;
  readonly processes: readonly BackgroundProcess[];
}

export function BackgroundProcesses({ sessionId, processes }: BackgroundProcessesProps): ReactNode {
  const turns = useStoreOf(TurnControls);
  const [openId, setOpenId] = useState<string | null>(null);
  if (processes.length === 0) return null;
  return (
    <ul
      aria-label="Background processes"
      className={`divide-y overflow-y-auto rounded-lg border ${openId ? 'max-h-[36vh]' : 'max-h-28'}`}
    >
      {processes.map(({ id, pid, command, output, ports = [] }) => (
        <li key={id} className="flex flex-wrap items-center gap-x-2 py-1 pr-1 pl-3">
          <Activity className="size-3.5 text-good" />
          <code className="min-w-0 flex-1 truncate text-xs select-text" title={command}>
            {command}
          </code>
          {ports.slice(0, linkedPorts).map((port) => (
            <WebLink
              key={port}
              address={`http://localhost:${port}`}
              className="text-xs text-accent underline underline-offset-2"
            >
              localhost:{port}
            </WebLink>
          ))}
          <span className="text-xs text-soft">pid {pid}</span>
          {output && (
            <Button
              look="quiet"
              aria-expanded={id === openId}
              onClick={() => setOpenId(id === openId ? null : id)}
            >
              Output
            </Button>
          )}
          <Button look="quiet" onClick={() => turns.stopProcess(sessionId, id)}>
            Stop process
          </Button>
          {output && id === openId && (
            <div className="w-full py-1 pr-2">
              <TerminalOutput text={output} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

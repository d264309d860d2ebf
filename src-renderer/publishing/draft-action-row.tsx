import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DraftAction } from '#contract/landing';
import { emptyToolCall } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { RunInTerminalButton } from '../terminal/terminal-button';
import { Terminals } from '../terminal/terminals';
import { ToolRow } from '../transcript/tool-row';
import { Button, IconButton } from '../ui/button';
import { Callout } from '../ui/callout';
import { Publisher } from './publisher';

/** Shows a git action that was started from a draft, as the transcript would show it. */
export default function DraftActionRow({ action }: { action: DraftAction }): ReactNode {
  const publisher = useStoreOf(Publisher);
  const terminals = useStoreOf(Terminals);
  const { id: actionId, workspaceId, title, line, output, status, failure } = action;
  const change = (terminalId?: string): void =>
    publisher.changeDraftAction({ workspaceId, actionId, terminalId });
  const tool = {
    ...emptyToolCall,
    isGitAction: true,
    kind: 'execute',
    title,
    input: line,
    output,
    status,
  } as const;

  return (
    <div
      role="group"
      aria-label="Git action"
      className="space-y-2 rounded-lg border py-1 pr-1 pl-3"
    >
      <div className="flex items-start gap-1">
        <div className="min-w-0 flex-1">
          <ToolRow id={actionId} tool={tool} at={null} startsOpen={false} />
        </div>
        {status === 'in_progress' ? (
          <Button onClick={() => change()}>Stop</Button>
        ) : (
          <IconButton icon={X} label="Dismiss" onClick={() => change()} />
        )}
      </div>
      {failure && (
        <div className="pr-2 pb-2">
          <Callout
            tone="error"
            role="alert"
            actions={
              failure.needsPrompt && (
                <RunInTerminalButton onClick={() => change(terminals.awaitNew())} />
              )
            }
          >
            {failure.text}
          </Callout>
        </div>
      )}
    </div>
  );
}

import { isShellCommand, shellCommandOf } from '#contract/draft';
import type { TranscriptItem, TurnOutcome } from '#contract/transcript';
import {
  AlarmClock,
  Brain,
  CirclePause,
  FolderGit2,
  History,
  Inbox,
  SquareTerminal,
} from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Disclosure } from '../content/disclosure';
import { ErrorText } from '../content/error-text';
import { Markdown } from '../content/markdown/markdown';
import { RevealedContext } from '../content/revealed';
import { Undoing } from '../undo/undoing';
import { UserMessage } from '../operations/user-message';
import { RunInTerminalButton } from '../terminal/terminal-button';
import { Terminals } from '../terminal/terminals';
import { IconButton } from '../ui/button';
import { Callout } from '../ui/callout';
import { CopyButton } from '../ui/copy-button';
import { Divider } from '../ui/divider';
import { ErrorBoundary } from '../ui/error-boundary';
import { Time } from '../ui/time';
import { ChangesCard } from '../undo/changes-card';
import { ForkButton } from './fork-button';
import { PlanSteps } from './plan';
import { RestoredRow } from '../undo/restored-row';
import { RewindDivider } from './rewind-divider';
import { TaskRow, ToolRow } from './tool-row';
import { TryAgainButton } from './try-again-button';

const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

interface ItemProps {
  readonly item: TranscriptItem;
  readonly isMarked: boolean;
}

export const ItemView = memo(function ItemView({ item, isMarked }: ItemProps): ReactNode {
  return (
    <div
      data-position={item.position}
      className={isMarked ? '-mx-2 rounded-lg bg-accent/6 px-2' : ''}
    >
      <ErrorBoundary what="This message">
        <RevealedContext value={isMarked}>
          <Body item={item} />
        </RevealedContext>
      </ErrorBoundary>
    </div>
  );
});

/** A rewound item is read-only. */
function Body({ item, isRewound }: { item: TranscriptItem; isRewound?: boolean }): ReactNode {
  const undoing = useStoreOf(Undoing);
  const terminals = useStoreOf(Terminals);
  const { key, position, turnId, at, body } = item;
  const fork = !isRewound && <ForkButton position={position} />;
  switch (body.type) {
    case 'opening':
      if (body.origin === 'agent') {
        return (
          <p className="flex items-start gap-2 pt-4 pb-1 text-soft">
            <AlarmClock className="mt-0.5" />
            <span className="min-w-0 wrap-anywhere select-text">
              The agent went on by itself. {body.text}
            </span>
          </p>
        );
      }
      return (
        <p className="flex items-center gap-2 pt-3 pb-1 text-soft">
          <FolderGit2 /> <span className="shrink-0">Worktree set-up</span>
          <code className="verbatim min-w-0 text-ink">{body.text}</code>
        </p>
      );
    case 'user':
      // The action's own row follows, and says in words what was done.
      if (body.isGitAction) return <div className="h-2" />;
      return (
        <UserMessage message={body} isSteered={body.isSteered} fix={body.fix} at={at}>
          {!isRewound && (
            <IconButton
              icon={History}
              label="Rewind"
              title="Rewind to here, to edit it and send it again"
              onClick={() => undoing.propose({ kind: 'rewind', position })}
            />
          )}
          {fork}
          {!isRewound && isShellCommand(body.text) && (
            <IconButton
              icon={SquareTerminal}
              label="Run in terminal"
              onClick={() => void terminals.runLine(shellCommandOf(body.text))}
            />
          )}
          {!isRewound && turnId && <TryAgainButton position={position} turnId={turnId} />}
        </UserMessage>
      );
    case 'assistant':
      return (
        <article className="group relative py-2">
          <Markdown text={body.text} />
          <div className="floating flex absolute right-0 -bottom-1 z-10! opacity-0 shadow-card! group-hover:opacity-100 focus-within:opacity-100">
            <Time at={at} />
            {fork}
            <CopyButton text={body.text} label="Copy reply" />
          </div>
        </article>
      );
    case 'thought':
      return (
        <Disclosure
          id={key}
          icon={Brain}
          summary="Thought"
          detail={body.text.slice(0, 200).replaceAll('*', '')}
        >
          <div className="text-soft">
            <Markdown text={body.text} />
          </div>
        </Disclosure>
      );
    case 'image': {
      if (!imageTypes.includes(body.mimeType)) {
        return <p className="py-2 text-soft">An image ({body.mimeType})</p>;
      }
      const source = `data:${body.mimeType};base64,${body.data}`;
      return <img alt="From the agent" src={source} className="my-2 max-h-96 rounded-lg border" />;
    }
    case 'tool':
    case 'shell':
      return (
        <ToolRow
          id={key}
          tool={body}
          at={at}
          startsOpen={body.type === 'shell' && !body.isGitAction}
        />
      );
    case 'task':
      return <TaskRow id={key} task={body} />;
    case 'plan':
      return (
        <div className="py-2">
          <div className="rounded-lg border">
            <PlanSteps label="Plan" steps={body.steps} />
          </div>
        </div>
      );
    case 'notice': {
      const operationId = !isRewound && body.needsTerminal;
      const offer = operationId && (
        <RunInTerminalButton onClick={() => terminals.repeatGitAction(operationId)} />
      );
      return (
        <div className="py-2">
          <Callout tone={body.severity} actions={offer}>
            {body.text}
          </Callout>
        </div>
      );
    }
    case 'ending':
      return <Ending outcome={body.outcome} text={body.text} />;
    case 'changes':
      return <ChangesCard changes={body} turnId={turnId} isRewound={!!isRewound} />;
    case 'restored':
      return <RestoredRow id={key} restored={body} />;
    case 'rewind':
      return (
        <RewindDivider
          position={position}
          rewind={body}
          view={(held) => <Body item={held} isRewound />}
        />
      );
    case 'quarantine':
      return (
        <Disclosure
          id={key}
          icon={Inbox}
          summary="Output after the stop"
          detail="Kept, but not part of the conversation"
        >
          <p className="verbatim text-soft">{body.text.trim()}</p>
        </Disclosure>
      );
    case 'withdrawn':
      return null;
  }
}

function Ending({ outcome, text }: { outcome: TurnOutcome; text: string }): ReactNode {
  if (outcome === 'stopped') {
    return <Divider icon={CirclePause}>You stopped this turn</Divider>;
  }
  const isFailure = outcome === 'failed';
  return (
    <div className="py-2">
      <Callout tone={isFailure ? 'error' : 'warning'}>
        <ErrorText
          text={isFailure ? text : `${text} Its output so far is kept, and nothing is run again.`}
        />
      </Callout>
    </div>
  );
}

import {
  ChevronDown,
  ChevronUp,
  Clock,
  CornerDownRight,
  FastForward,
  Paperclip,
  Pencil,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { describeTime } from '#contract/describe-time';
import { isBlank, isShellCommand } from '#contract/draft';
import type { Operation } from '#contract/operation';
import type { OperationAction } from '#contract/shapes';
import { useStoreOf } from '../base/use-store-of';
import { Button, IconButton } from '../ui/button';
import { Operations } from './operations';
import { QueueEditor } from './queue-editor';
import { useOperations } from './use-operations';

interface QueueProps {
  readonly sessionId: string;
  readonly canSteer: boolean;
  /** The messages that already wait to enter the running turn. */
  readonly steering: readonly string[];
}

export function Queue({ sessionId, canSteer, steering }: QueueProps): ReactNode {
  const operations = useStoreOf(Operations);
  const queue = useOperations(sessionId, 'queued', 'held');
  const held = queue.filter(({ phase, message }) => phase === 'held' && message);
  if (queue.length === 0) return null;

  const resume = (): void => {
    for (const operation of held) void operations.change(operation, { kind: 'continue' });
  };
  return (
    <ul
      aria-label="Queued messages"
      className="max-h-[36vh] divide-y overflow-y-auto rounded-lg border"
    >
      {queue.map((operation, index) => (
        <li key={operation.id}>
          {operation.editDraftId ? (
            <QueueEditor operation={operation} draftId={operation.editDraftId} />
          ) : (
            <QueuedMessage
              operation={operation}
              canSteer={canSteer}
              isSteering={steering.includes(operation.id)}
              isFirst={index === 0}
              isLast={index === queue.length - 1}
            >
              {operation === held[0] && (
                <Button
                  look="primary"
                  className="ml-1"
                  title="Send the held messages, in order"
                  onClick={resume}
                >
                  Continue
                </Button>
              )}
            </QueuedMessage>
          )}
        </li>
      ))}
    </ul>
  );
}

interface QueuedMessageProps {
  readonly operation: Operation;
  readonly isFirst: boolean;
  readonly isLast: boolean;
  readonly canSteer: boolean;
  readonly isSteering: boolean;
  readonly children: ReactNode;
}

function QueuedMessage(props: QueuedMessageProps): ReactNode {
  const { operation, isFirst, isLast, canSteer, isSteering, children } = props;
  const operations = useStoreOf(Operations);
  const { message, phase, notBefore } = operation;
  const act = (kind: Exclude<OperationAction['kind'], 'retry'>) => () =>
    void operations.change(operation, { kind });

  if (!message) {
    return (
      <p className="px-3 py-2 text-soft">
        A message from a newer version of Holdfast. It is kept, and not sent.
      </p>
    );
  }
  const { attachments } = message;
  const text = operation.action ?? message.text;
  const isResume = isBlank(message);
  return (
    <div className="flex h-9 items-center pr-1 pl-3">
      <span className={`w-14 shrink-0 text-xs ${phase === 'held' ? 'text-warn' : 'text-soft'}`}>
        {phase === 'held' ? 'Held' : isSteering ? 'Steering' : 'Queued'}
      </span>
      <span className="min-w-0 flex-1 truncate" title={text.slice(0, 1000)}>
        {isResume ? 'Resume the turn' : text.slice(0, 300) || attachments[0]?.name}
      </span>
      {notBefore && (
        <span className="flex shrink-0 items-center gap-1 px-2 text-xs text-soft">
          <Clock role="img" aria-label="Not before" className="size-3" /> {describeTime(notBefore)}
        </span>
      )}
      {attachments.length > 0 && (
        <span className="flex items-center gap-1 px-2 text-xs text-soft">
          <Paperclip role="img" aria-label="Attached files" className="size-3" />{' '}
          {attachments.length}
        </span>
      )}
      {canSteer && !isSteering && !isResume && !isShellCommand(message.text) && (
        <Button
          look="quiet"
          title="Send this message into the running turn, without stopping the turn"
          onClick={act('steer')}
        >
          <CornerDownRight className="size-3.5" /> Steer
        </Button>
      )}
      {!(isFirst && isLast) && (
        <>
          <IconButton
            icon={ChevronUp}
            label="Move up"
            disabled={isFirst}
            onClick={act('move-up')}
          />
          <IconButton
            icon={ChevronDown}
            label="Move down"
            disabled={isLast}
            onClick={act('move-down')}
          />
        </>
      )}
      {!isResume && <IconButton icon={Pencil} label="Edit" onClick={act('edit')} />}
      <IconButton
        icon={FastForward}
        label="Send now"
        title="Send now, stopping the running turn"
        onClick={act('send-now')}
      />
      <IconButton icon={X} label="Remove" onClick={() => void operations.remove(operation)} />
      {children}
    </div>
  );
}

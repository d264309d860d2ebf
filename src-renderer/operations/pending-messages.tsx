import { useState, type ReactNode } from 'react';
import { previewOf } from '#contract/draft';
import type { Operation } from '#contract/operation';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { useSession } from '../library/use-library';
import { Terminals } from '../terminal/terminals';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import { Spinner } from '../ui/status';
import { Operations } from './operations';
import { RemedyButton } from './remedy-button';
import { SignIn } from './sign-in';
import { useOperations } from './use-operations';
import { UserMessage } from './user-message';

interface PendingProps {
  readonly operation: Operation;
  readonly editor: DraftEditor;
  readonly lastShownText?: string;
}

function progressOf({ status, worktree }: Session, isStarting: boolean): string | null {
  if (status === 'starting' && worktree?.isPresent === false) return 'Making the worktree…';
  if (isStarting) return 'Getting ready…';
  return status === 'stopping' ? 'Stopping…' : null;
}

interface PendingMessagesProps {
  readonly sessionId: string;
  readonly editor: DraftEditor;
  /** The last message that the transcript shows, which need not be quoted again. */
  readonly lastShownText: string | undefined;
}

/** Shows the messages that are starting, have failed, or may not have been delivered. */
export function PendingMessages({
  sessionId,
  editor,
  lastShownText,
}: PendingMessagesProps): ReactNode {
  const operations = useStoreOf(Operations);
  const unsettled = useOperations(sessionId, 'unknown', 'failed');
  const [starting] = useOperations(sessionId, 'starting');
  const session = useSession(sessionId);
  const progress = session && progressOf(session, starting !== undefined);

  return (
    <>
      {unsettled.map((operation) => {
        const View = operation.phase === 'failed' ? NotSent : PossiblyDelivered;
        return (
          <View
            key={`${operation.id} ${operation.revision}`}
            operation={operation}
            editor={editor}
            lastShownText={lastShownText}
          />
        );
      })}
      {starting?.message && !starting.action && <UserMessage message={starting.message} />}
      {progress && (
        <div className="flex h-8 items-center gap-2 text-soft">
          <Spinner /> {progress}
          {starting && (
            <Button look="quiet" onClick={() => void operations.remove(starting)}>
              Remove
            </Button>
          )}
        </div>
      )}
    </>
  );
}

function NotSent({ operation, editor }: PendingProps): ReactNode {
  const operations = useStoreOf(Operations);
  const terminals = useStoreOf(Terminals);
  const { message, failure, action } = operation;
  const remedy = failure?.remedy;
  const retry = (remedies?: { signInMethod?: string; startsAfresh?: boolean }): void =>
    void operations.change(operation, {
      kind: 'retry',
      profile: editor.content.profile,
      ...remedies,
    });

  const actions = (
    <>
      {remedy && <RemedyButton remedy={remedy} sessionId={operation.sessionId} retry={retry} />}
      <Button look={remedy?.kind === 'worktree' ? 'plain' : 'primary'} onClick={() => retry()}>
        Retry
      </Button>
      <EditButton operation={operation} editor={editor} />
      <Button onClick={() => void operations.remove(operation)}>Remove</Button>
    </>
  );
  return (
    <div className="pb-2">
      {message && !action && <UserMessage message={message} />}
      <Callout tone="error" role="alert" actions={message && actions}>
        <p className="font-medium">
          {action ? `${action} did not start.` : 'This message was not sent.'}
        </p>
        <p>{failure?.message}</p>
        {remedy?.kind === 'sign-in' &&
          remedy.methods.map((method) => (
            <SignIn
              key={method.id}
              method={method}
              onChoose={() => retry({ signInMethod: method.id })}
              onRunInTerminal={() =>
                void terminals.signIn(operation, method.id, editor.content.profile)
              }
            />
          ))}
      </Callout>
    </div>
  );
}

function PossiblyDelivered({ operation, editor, lastShownText }: PendingProps): ReactNode {
  const operations = useStoreOf(Operations);
  const { message } = operation;
  const isOnlyHere = message?.text !== lastShownText;
  const actions = (
    <>
      <Button onClick={() => void operations.change(operation, { kind: 'send-again' })}>
        Send again
      </Button>
      <EditButton operation={operation} editor={editor} />
      <Button onClick={() => void operations.change(operation, { kind: 'dismiss' })}>
        Dismiss
      </Button>
    </>
  );
  return (
    <div className="py-2">
      <Callout tone="warning" actions={message && actions}>
        <p className="font-medium">Your message was possibly delivered.</p>
        {isOnlyHere && message && <p>“{previewOf(message)}”</p>}
        <p>
          The agent never confirmed it, and may or may not have acted on it. It is sent again only
          if you say so.
        </p>
      </Callout>
    </div>
  );
}

function EditButton({ operation, editor }: PendingProps): ReactNode {
  const operations = useStoreOf(Operations);
  const [isTaken, setTaken] = useState(false);
  const takeBack = (): void => {
    setTaken(true);
    focusComposer();
    void operations.takeBack(operation, editor);
  };
  return (
    <Button disabled={isTaken} onClick={takeBack}>
      Edit
    </Button>
  );
}

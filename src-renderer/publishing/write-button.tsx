import { Sparkles } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Payload } from '#contract/requests';
import { useStoreOf } from '../base/use-store-of';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Spinner } from '../ui/status';
import { Publisher } from './publisher';

interface WriteButtonProps {
  readonly request: Payload<'writeMessage'>;
  /** The user has typed in the field, so the agent's text must not replace the text without asking. */
  readonly hasOwnText: boolean;
  readonly onText: (text: string) => void;
}

type Progress = 'idle' | 'writing' | { readonly suggestion: string } | { readonly problem: string };

export function WriteButton(props: WriteButtonProps): ReactNode {
  const publisher = useStoreOf(Publisher);
  const { draftId } = props.request;
  const [progress, setProgress] = useState<Progress>('idle');
  // The user may type while the agent writes, so the reply is handled with the latest props.
  const latest = useRef(props);
  useEffect(() => void (latest.current = props));
  useEffect(() => () => publisher.stopWriting(draftId), [publisher, draftId]);

  async function write(): Promise<void> {
    setProgress('writing');
    const reply = await publisher.writeMessage(props.request);
    if (!reply.ok) {
      return setProgress(reply.reason === 'not_running' ? 'idle' : { problem: reply.message });
    }
    if (latest.current.hasOwnText) return setProgress({ suggestion: reply.value });
    adopt(reply.value);
  }

  function adopt(text: string): void {
    setProgress('idle');
    latest.current.onText(text);
  }

  return (
    <div className="space-y-2">
      {progress === 'writing' ? (
        <Button look="quiet" onClick={() => publisher.stopWriting(draftId)}>
          <Spinner /> Stop writing
        </Button>
      ) : (
        <Button
          look="quiet"
          disabled={props.request.paths?.length === 0}
          onClick={() => void write()}
        >
          <Sparkles className="size-3.5" /> Write the message
        </Button>
      )}
      {typeof progress === 'object' && 'problem' in progress && (
        <Callout tone="warning" role="alert">
          {progress.problem}
        </Callout>
      )}
      {typeof progress === 'object' && 'suggestion' in progress && (
        <Callout
          tone="info"
          actions={
            <>
              <Button onClick={() => adopt(progress.suggestion)}>Use this instead</Button>
              <Button look="quiet" onClick={() => setProgress('idle')}>
                Keep mine
              </Button>
            </>
          }
        >
          {progress.suggestion}
        </Callout>
      )}
    </div>
  );
}

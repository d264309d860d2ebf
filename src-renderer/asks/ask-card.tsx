import { Hand } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Answer, Ask } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { ToolRequest } from '../content/tool-request';
import { useSession } from '../library/use-library';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { Answers } from './answers';
import { QuestionForm } from './question-form';

interface AskCardProps {
  readonly sessionId: string;
  readonly ask: Ask;
  readonly moreWaiting: number;
}

/** It never takes the focus and has no key of its own, so typing cannot answer it. */
export function AskCard({ sessionId, ask, moreWaiting }: AskCardProps): ReactNode {
  const answers = useStoreOf(Answers);
  const [isAnswered, setAnswered] = useState(false);
  const isWaiting = useSession(sessionId)?.status === 'waiting';

  async function answer(given: Answer): Promise<void> {
    setAnswered(true);
    focusComposer();
    setAnswered(await answers.give(sessionId, ask.id, given));
  }

  return (
    <fieldset
      aria-label={ask.kind === 'permission' ? 'Permission request' : 'Question'}
      disabled={isAnswered || !isWaiting}
      className="flex max-h-[48vh] min-w-0 flex-col gap-2 rounded-xl border border-warn/40 bg-warn/5 p-3"
    >
      <p className="flex shrink-0 gap-2 font-medium">
        <Hand className="mt-0.5 text-warn" />
        <span className="max-h-24 min-w-0 flex-1 overflow-y-auto wrap-anywhere whitespace-pre-wrap select-text">
          {ask.kind === 'permission' ? ask.tool.title : ask.message}
        </span>
        {moreWaiting > 0 && (
          <span className="text-xs/5 font-normal text-soft">{moreWaiting} more waiting</span>
        )}
      </p>
      {ask.kind === 'question' ? (
        <QuestionForm question={ask} onAnswer={(given) => void answer(given)} />
      ) : (
        <>
          <div className="min-h-0 space-y-2 overflow-y-auto empty:hidden">
            <ToolRequest tool={ask.tool} />
          </div>
          <div className="flex flex-wrap gap-2">
            {ask.options.map(({ id, name, kind }) => (
              <Button
                key={id}
                title={name}
                look={kind === 'allow_once' ? 'primary' : 'plain'}
                className="max-w-full"
                // The second half of a double click could land on the next request's card.
                onClick={({ detail }) =>
                  detail < 2 && void answer({ kind: 'option', optionId: id })
                }
              >
                <span className="truncate">{name}</span>
              </Button>
            ))}
          </div>
        </>
      )}
    </fieldset>
  );
}

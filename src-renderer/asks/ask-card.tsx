import { ChevronsDownUp, ChevronsUpDown, Hand, MessageSquareX } from 'lucide-react';
import { useLayoutEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { commands } from '#contract/commands';
import { isPlanAsk, optionOfKind, type Answer, type Ask } from '#contract/session';
import type { ToolCall } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { Button, IconButton } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { withModifier } from '../ui/keys';
import { Answers } from './answers';
import { PermissionForm } from './permission-form';
import { QuestionForm } from './question-form';

interface AskCardProps {
  readonly sessionId: string;
  readonly ask: Ask;
  readonly moreWaiting: number;
}

/** The card never takes the focus by itself, and its shortcuts need two modifiers, so typing cannot answer it. */
export function AskCard({ sessionId, ask, moreWaiting }: AskCardProps): ReactNode {
  const answers = useStoreOf(Answers);
  const [isAnswered, setAnswered] = useState(false);
  const [isFolded, setFolded] = useState(false);
  const isSettling = useStore(answers.state, (state) => state.isSettling);
  const isWaiting = useSession(sessionId)?.status === 'waiting';
  const isOpen = isWaiting && !isAnswered && !isSettling;
  const isPlan = isPlanAsk(ask);

  useLayoutEffect(() => () => answers.noteCardGone(), [answers]);

  async function answer(given: Answer): Promise<void> {
    setAnswered(true);
    focusComposer();
    setAnswered(await answers.give(sessionId, ask.id, given));
  }

  return (
    <div className="@container relative flex min-h-28 shrink! flex-col">
      <fieldset
        aria-label={ask.kind === 'permission' ? 'Permission request' : 'Question'}
        disabled={!isOpen}
        data-waiting-card
        tabIndex={-1}
        className={`flex min-h-0 min-w-0 flex-col gap-2 rounded-xl border border-warn/40 bg-warn/5 p-3 ${isPlan ? '' : 'max-h-[60vh]'}`}
      >
        <p
          className={`flex shrink-0 gap-2 font-medium ${ask.kind === 'permission' ? 'pr-16 @lg:pr-52' : ''}`}
        >
          <Hand className="mt-0.5 text-warn" />
          <span className="max-h-24 min-w-0 overflow-y-auto wrap-anywhere whitespace-pre-wrap select-text">
            {ask.kind === 'permission' ? headingOf(ask.tool) : ask.message}
          </span>
          {moreWaiting > 0 && (
            <span className="shrink-0 text-xs/5 font-normal text-soft">
              {moreWaiting} more waiting
            </span>
          )}
        </p>
        {ask.kind === 'question' ? (
          <QuestionForm question={ask} onAnswer={(given) => void answer(given)} />
        ) : (
          <PermissionForm
            ask={ask}
            isFolded={isFolded}
            takesKeys={isOpen && !isPlan}
            onAnswer={(given) => void answer(given)}
          />
        )}
      </fieldset>
      <div className="absolute top-2 right-2 flex">
        {ask.kind === 'permission' && optionOfKind(ask, 'reject_once') && (
          <ReasonButton askId={ask.id} />
        )}
        {isPlan && (
          <IconButton
            icon={isFolded ? ChevronsUpDown : ChevronsDownUp}
            label={isFolded ? 'Show the plan' : 'Fold the plan, to see the conversation'}
            onClick={() => setFolded(!isFolded)}
          />
        )}
      </div>
    </div>
  );
}

/** The user types the reason in the Composer, so that it is saved like any draft. */
function ReasonButton({ askId }: { askId: string }): ReactNode {
  const answers = useStoreOf(Answers);
  const isExplaining = useStore(answers.state, ({ explaining }) => explaining === askId);
  return (
    <Button
      look="quiet"
      aria-pressed={isExplaining}
      data-command="reject-with-reason"
      title={`Your next message rejects this, and tells the agent why (${withModifier(commands['reject-with-reason'].keys)})`}
      className="aria-pressed:bg-chosen aria-pressed:text-ink"
      onClick={() => {
        answers.explain(isExplaining ? null : askId);
        focusComposer();
      }}
    >
      <MessageSquareX className="size-3.5" />
      <span className="@max-lg:sr-only">Reject with a reason</span>
    </Button>
  );
}

/** Avoids the tool's title where it would repeat the command or path that the card shows. */
function headingOf({ kind, title, description, diffs, plan, input }: ToolCall): string {
  if (kind === 'switch_mode' && plan) return 'Go ahead with this plan?';
  if (kind === 'execute') {
    const repeatsCommand =
      !input || title.includes(input) || input.includes(title.replace(/(…|\.{3})$/, ''));
    return description ?? (repeatsCommand ? 'Run a command' : title);
  }
  if (diffs.length > 1) return `Change ${diffs.length} files`;
  if (!diffs[0]) return title;
  if (kind === 'delete') return 'Delete a file';
  return diffs[0].oldText === null ? 'Write a file' : 'Edit a file';
}

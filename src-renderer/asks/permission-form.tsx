import { useEffect, useEffectEvent, type ReactNode } from 'react';
import {
  isPlanAsk,
  optionOfKind,
  type Answer,
  type PermissionAsk,
  type PermissionOption,
} from '#contract/session';
import { ToolRequest } from '../content/tool-request';
import { Button } from '../ui/button';
import { answerKeys, shortcutOf } from '#contract/shortcuts';
import { isMac, withModifier } from '../ui/keys';

/** Nearly every request has the first two options, so their buttons come first. */
const order: readonly PermissionOption['kind'][] = [
  'allow_once',
  'reject_once',
  'allow_always',
  'reject_always',
];

const keyedKinds = ['allow_once', 'reject_once'] as const;

interface PermissionFormProps {
  readonly ask: PermissionAsk;
  readonly takesKeys: boolean;
  /** Hides what is asked about, and leaves the buttons. */
  readonly isFolded: boolean;
  readonly onAnswer: (answer: Answer) => void;
}

export function PermissionForm({
  ask,
  takesKeys,
  isFolded,
  onAnswer,
}: PermissionFormProps): ReactNode {
  const isPlan = isPlanAsk(ask);
  const choose = ({ id }: PermissionOption): void => onAnswer({ kind: 'option', optionId: id });
  const keysOf = (option: PermissionOption): string | undefined => {
    const kind = keyedKinds.find((one) => optionOfKind(ask, one) === option);
    return kind && !isPlan ? answerKeys[kind] : undefined;
  };

  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const option = ask.options.find((one) => keysOf(one) === shortcutOf(event, isMac));
    if (!option) return;
    // Ctrl+Shift+Y and Ctrl+Shift+X also edit text on some systems.
    event.preventDefault();
    const isCovered = document.querySelector('[role=dialog]') !== null;
    if (takesKeys && !event.repeat && !isCovered) choose(option);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener('keydown', listener, true);
    return () => window.removeEventListener('keydown', listener, true);
  }, []);

  const options = ask.options.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return (
    <>
      <div
        tabIndex={isPlan ? 0 : undefined}
        data-card-text={isPlan || undefined}
        hidden={isFolded}
        className="min-h-0 space-y-2 overflow-y-auto empty:hidden"
      >
        <ToolRequest tool={ask.tool} />
      </div>
      {ask.note && <p className="text-xs text-soft">{ask.note}</p>}
      <div className="flex shrink-0 flex-wrap gap-2">
        {options.map((option) => {
          const keys = keysOf(option);
          return (
            <Button
              key={option.id}
              aria-label={option.name}
              title={
                option.sets ? `${option.name}. This changes the Permissions picker.` : option.name
              }
              look={option === optionOfKind(ask, 'allow_once') ? 'primary' : 'plain'}
              className={`max-w-full ${keys ? 'justify-between gap-3! @md:min-w-44' : ''}`}
              // The second half of a double click could land on the next request's card.
              onClick={({ detail }) => detail < 2 && choose(option)}
            >
              <span className="truncate">{option.name}</span>
              {keys && (
                <span
                  data-keys={withModifier(keys)}
                  className="text-xs font-normal after:content-[attr(data-keys)]"
                />
              )}
            </Button>
          );
        })}
      </div>
    </>
  );
}

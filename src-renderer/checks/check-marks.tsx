import type { ReactNode } from 'react';
import { checkLabels } from '#contract/checks';
import { describeTime } from '#contract/describe-time';
import { useStoreOf } from '../base/use-store-of';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { CheckIcon } from './check-icon';
import { Checks } from './checks';
import { useCheck } from './use-check';

/** The result for the files that a turn left, on that turn's card. */
export function TurnCheck({ turnId }: { turnId: string }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const view = useCheck();
  const result = view?.ofTurns.find((one) => one.turnId === turnId);
  if (!view?.fingerprint || !result) return null;
  const status = result.fingerprint !== view.fingerprint ? 'changed' : view.status;
  const time = describeTime(result.endedAt);
  return (
    <Button
      look="quiet"
      className="text-xs"
      title={result.note ?? undefined}
      onClick={() => overlays.open({ kind: 'check-output', result })}
    >
      <CheckIcon status={status} />
      {status === 'changed'
        ? `Changed since it ${result.hasPassed ? 'passed' : 'failed'} at ${time}`
        : `${checkLabels[status]} · ${time}`}
    </Button>
  );
}

/**
 * A line in a dialog that says whether the files to be committed or merged have passed the check.
 * The check covers the folder's files, so `unlike` gives the reason if the dialog takes different
 * files.
 */
export function CheckedLine({ unlike }: { unlike: string | false }): ReactNode {
  const checks = useStoreOf(Checks);
  const view = useCheck();
  if (!view) return null;
  const { status, result } = view;
  const texts = {
    passed: `The check passed on exactly these files. ${result?.note ?? ''}`,
    failed: 'The check fails on these files.',
    checking: 'Not checked yet: the check is running.',
    changed: 'Not checked: the files have changed since the last check.',
  };
  const text = unlike
    ? `Not checked: ${unlike}.`
    : (texts[status as keyof typeof texts] ?? 'Not checked.');
  return (
    <p className="flex items-start gap-2 text-soft *:first:mt-0.75">
      <CheckIcon status={unlike ? 'unchecked' : status} />
      <span className="flex-1">{text}</span>
      {!unlike && (status === 'unchecked' || status === 'changed') && (
        <Button className="-my-1" onClick={() => void checks.run()}>
          Run check
        </Button>
      )}
    </p>
  );
}

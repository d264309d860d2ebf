import { ListChecks, Square } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { checkLabels, isUnderWay } from '#contract/checks';
import { describeTime } from '#contract/describe-time';
import { projectSettings } from '#contract/settings';
import { usePolling } from '../base/use-polling';
import { useStoreOf } from '../base/use-store-of';
import { useSetup } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Button, IconButton } from '../ui/button';
import { CheckIcon } from './check-icon';
import { Checks } from './checks';
import { useCheck } from './use-check';

/** The header's status of the check, and its button to run or stop it. */
export function CheckButtons({
  draftId,
  projectPath,
}: {
  draftId: string;
  projectPath: string;
}): ReactNode {
  const checks = useStoreOf(Checks);
  const overlays = useStoreOf(Overlays);
  const { check: command } = projectSettings(useSetup(), projectPath);
  const { status = 'unchecked', result } = useCheck() ?? {};

  return (
    <>
      {command && <CheckPolling key={`${draftId} ${command}`} />}
      {isUnderWay(status) ? (
        <IconButton
          icon={Square}
          label="End the check"
          data-part="run-check"
          onClick={() => void checks.request('stopCheck')}
        />
      ) : (
        <IconButton
          icon={ListChecks}
          label="Run check"
          data-part="run-check"
          data-command="check"
          title={command ? `Run check: ${command}` : 'Run check'}
          onClick={() => void checks.run()}
        />
      )}
      {command && (
        <Button
          look="quiet"
          aria-label="Show the check’s output"
          title={[
            checkLabels[status],
            result && `Last result at ${describeTime(result.endedAt)}`,
            result?.note,
          ]
            .filter(Boolean)
            .join('\n')}
          className="px-1.5! text-xs"
          onClick={() => overlays.open({ kind: 'check-output' })}
        >
          <CheckIcon status={status} />
          <span
            data-part="label"
            data-text={checkLabels[status]}
            className="after:content-[attr(data-text)]"
          />
        </Button>
      )}
      <span role="status" aria-label="Check" className="sr-only">
        {checkLabels[status]}
      </span>
    </>
  );
}

function CheckPolling(): null {
  const checks = useStoreOf(Checks);
  usePolling(checks, 1000);
  useEffect(() => () => checks.forget(), [checks]);
  return null;
}

import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { checkLabels, isUnderWay, type CheckResult } from '#contract/checks';
import { describeTime } from '#contract/describe-time';
import { usePolling } from '../base/use-polling';
import { useStoreOf } from '../base/use-store-of';
import { TerminalOutput } from '../content/terminal-output';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';
import { Elapsed } from '../ui/time';
import { CheckIcon } from './check-icon';
import { Checks } from './checks';
import { useCheck } from './use-check';

/** Shows the output of one result or, by default, the folder's current check with its live output. */
export default function CheckOutputDialog({ result: chosen }: { result?: CheckResult }): ReactNode {
  const checks = useStoreOf(Checks);
  const overlays = useStoreOf(Overlays);
  const view = useCheck();
  const isLive = !chosen && isUnderWay(view?.status);
  const problem = !chosen && !isLive && view?.problem;
  const result = chosen ?? (isLive ? null : view?.result);
  const resultId = problem ? undefined : result?.id;
  const status = chosen ? (chosen.hasPassed ? 'passed' : 'failed') : (view?.status ?? 'unchecked');

  const [output, setOutput] = useState('');
  const reader = useMemo(
    () => ({
      refresh: () =>
        checks.readOutput(resultId).then((reply) => setOutput(reply.ok ? reply.value : '')),
    }),
    [checks, resultId],
  );
  usePolling(reader, isLive ? 300 : 60_000);
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => end.current?.scrollIntoView({ block: 'nearest' }), [output]);

  return (
    <Dialog title="The check’s output" width="w-200" onClose={overlays.close}>
      <p className="flex flex-wrap items-center gap-x-2">
        <CheckIcon status={status} />
        <span className="font-medium">{checkLabels[status]}</span>
        <span className="text-soft">
          {isLive && view?.startedAt && <Elapsed since={view.startedAt} />}
          {result &&
            `${status === 'changed' ? `It ${result.hasPassed ? 'passed' : 'failed'} on other files at` : 'At'} ${describeTime(result.endedAt)}, in ${Math.ceil(result.tookMs / 1000)} s`}
        </span>
        <code className="verbatim ml-auto text-soft">{view?.command}</code>
      </p>
      {problem && <Callout tone="warning">{problem}</Callout>}
      {result?.note && !problem && <Callout tone="info">{result.note}</Callout>}
      {output ? (
        <TerminalOutput text={output} />
      ) : (
        <p className="text-soft">No output{isLive && ' yet'}.</p>
      )}
      <div ref={end} className="flex justify-end gap-2">
        <Button
          look="quiet"
          onClick={() => overlays.open({ kind: 'settings', section: 'projects' })}
        >
          Change the check…
        </Button>
        {!chosen && (
          <Button onClick={() => void checks.request(isLive ? 'stopCheck' : 'runCheck')}>
            {isLive ? 'End the check' : 'Run check'}
          </Button>
        )}
      </div>
    </Dialog>
  );
}

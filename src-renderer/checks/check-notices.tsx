import type { ReactNode } from 'react';
import type { BisectView } from '#contract/checks';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { Overlays } from '../navigation/overlays';
import { Panel } from '../navigation/panel';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import { Checks } from './checks';
import { useCheck } from './use-check';

/**
 * The check's notices above the Composer: a failure, a run with no result, a pass with a warning,
 * or a bisect.
 */
export default function CheckNotices({ sessionId }: { sessionId: string | null }): ReactNode {
  const checks = useStoreOf(Checks);
  const overlays = useStoreOf(Overlays);
  const editor = useShownEditor();
  const { status, result, problem, bisect } = useCheck() ?? {};
  const output = (
    <Button look="quiet" onClick={() => overlays.open({ kind: 'check-output' })}>
      Output
    </Button>
  );

  const isFixed = bisect?.phase === 'ended' && status === 'passed';
  if (bisect && sessionId && !isFixed) {
    return <BisectNotice sessionId={sessionId} bisect={bisect} />;
  }
  if (status === 'failed' && result) {
    const actions = (
      <>
        <Button
          look="primary"
          onClick={() => void checks.fix(editor, result.id).then(focusComposer)}
        >
          Fix
        </Button>
        {sessionId && (
          <Button onClick={() => void checks.request('startBisect')}>
            Find the turn that broke it
          </Button>
        )}
        {output}
      </>
    );
    return (
      <Callout tone="error" actions={actions}>
        The check fails on these files. {result.note}
      </Callout>
    );
  }
  if (status === 'passed' && result?.note) {
    return <Callout tone="info">The check passed. {result.note}</Callout>;
  }
  return problem && status !== 'passed' && <Callout tone="warning">{problem}</Callout>;
}

function BisectNotice({ sessionId, bisect }: { sessionId: string; bisect: BisectView }): ReactNode {
  const checks = useStoreOf(Checks);
  const overlays = useStoreOf(Overlays);
  const panel = useStoreOf(Panel);
  const turnId = bisect.phase === 'ended' && bisect.turnId;
  const actions = (
    <>
      {turnId && (
        <Button onClick={() => panel.show({ scope: { kind: 'turn', turnId } })}>Review</Button>
      )}
      {turnId && (
        <Button
          onClick={() =>
            overlays.open({ kind: 'undo', sessionId, target: { kind: 'undo', turnId } })
          }
        >
          Undo
        </Button>
      )}
      <Button look="quiet" onClick={() => void checks.request('endBisect')}>
        {bisect.phase === 'running' ? 'End the search' : 'Dismiss'}
      </Button>
    </>
  );
  return (
    <div role="group" aria-label="The turn that broke the check">
      <Callout tone="info" actions={actions}>
        <p role="status">
          {bisect.phase === 'ended'
            ? bisect.text
            : `${bisect.doing}…${bisect.most > 0 ? ` Run ${bisect.run} of at most ${bisect.most}.` : ''}`}
        </p>
      </Callout>
    </div>
  );
}

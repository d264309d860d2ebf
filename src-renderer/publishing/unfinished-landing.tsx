import { useState, type ReactNode } from 'react';
import type { Conflict } from '#contract/conflicts';
import type { UnfinishedLanding } from '#contract/landing';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import { onDemand } from '../ui/on-demand';
import { Publisher } from './publisher';
import { finishLanding } from './take-step';

const ConflictDialog = onDemand(() => import('../undo/conflicts/conflict-dialog'));

const namedFiles = 5;

interface OfferProps {
  readonly editor: DraftEditor;
  readonly unfinished: UnfinishedLanding;
  readonly isBusy: boolean;
}

/** Offers to resolve, continue or abort an update that has conflicts, or an interrupted Update or Merge. */
export function UnfinishedLandingOffer({ editor, unfinished, isBusy }: OfferProps): ReactNode {
  const publisher = useStoreOf(Publisher);
  const [conflicts, setConflicts] = useState<readonly Conflict[]>();
  const { unresolved } = unfinished;
  const draftId = editor.id;
  const hasConflicts = unresolved.length > 0;

  const askAgent = (): void => {
    const files = unresolved
      .slice(0, 100)
      .map((path) => `- ${path}`)
      .join('\n');
    publisher.addToMessage(
      editor,
      `Updating this branch stopped at conflicts in these files:\n${files}\n\nResolve each conflict so that the purpose of both sides is kept, and remove the markers. Do not commit, continue or abort: I will do that.`,
    );
    focusComposer();
  };
  const finish = (way: 'continue' | 'abort'): void => {
    focusComposer();
    void finishLanding(publisher, draftId, way);
  };
  const actions = (
    <>
      {hasConflicts && (
        <>
          <Button
            look="primary"
            disabled={isBusy}
            onClick={() => void publisher.readConflicts(draftId).then(setConflicts)}
          >
            Resolve conflicts
          </Button>
          <Button disabled={isBusy} onClick={askAgent}>
            Resolve with the agent
          </Button>
        </>
      )}
      <Button
        look={hasConflicts ? 'plain' : 'primary'}
        disabled={isBusy || hasConflicts}
        onClick={() => finish('continue')}
      >
        Continue
      </Button>
      <Button disabled={isBusy} onClick={() => finish('abort')}>
        Abort
      </Button>
    </>
  );

  return (
    <div role="group" aria-label={`Unfinished ${unfinished.kind}`}>
      <Callout tone={hasConflicts || unfinished.isCutShort ? 'warning' : 'info'} actions={actions}>
        {describe(unfinished)}
      </Callout>
      {!!conflicts?.length && (
        <ConflictDialog
          conflicts={conflicts}
          onDone={(resolutions) =>
            publisher.resolveConflicts({ draftId, resolutions }).then(() => setConflicts(undefined))
          }
          onCancel={() => setConflicts(undefined)}
        />
      )}
    </div>
  );
}

function describe({ kind, isCutShort, unresolved }: UnfinishedLanding): string {
  if (isCutShort) {
    return `The ${kind} was cut short. Continue finishes it, and Abort puts the files back as they were.`;
  }
  if (unresolved.length === 0) return 'The conflicts are resolved. Continue finishes the update.';
  const more = unresolved.length > namedFiles ? ' and others' : '';
  return `The update stopped at conflicts in ${counted(unresolved.length, 'file')}: ${unresolved.slice(0, namedFiles).join(', ')}${more}.`;
}

import type { ReactNode } from 'react';
import type { UnfinishedUndo } from '#contract/changes';
import type { Payload } from '#contract/requests';
import { useStoreOf } from '../base/use-store-of';
import { Undoing } from './undoing';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { useRequest } from '../ui/use-request';

const names = {
  undo: 'An undo',
  redo: 'A redo',
  revert: 'A revert',
  unrevert: 'Undoing a revert',
  apply: 'An Apply',
  unapply: 'Undoing an Apply',
  unsave: 'Undoing a save',
  rewind: 'A rewind',
  'undo-rewind': 'Taking back a rewind',
};

export default function UnfinishedUndoOffer({ undo }: { undo: UnfinishedUndo }): ReactNode {
  const undoing = useStoreOf(Undoing);
  const { make, problem, isBusy } = useRequest();
  const choose = (choice: Payload<'resolveUnfinishedUndo'>['choice']) => ({
    disabled: isBusy,
    onClick: () => void make(undoing.resolveUnfinished({ undoId: undo.id, choice })),
  });

  const actions = (
    <>
      <Button look="primary" {...choose('finish')}>
        Finish
      </Button>
      <Button {...choose('go-back')}>Go back</Button>
      {problem && (
        <Button look="quiet" {...choose('leave')}>
          Leave the files as they are
        </Button>
      )}
    </>
  );
  return (
    <Callout tone="warning" role="alert" actions={actions}>
      <p>
        {names[undo.kind]} of {counted(undo.files, 'file')} in “{undo.title}” was cut short. No file
        is half written, but only some files were changed. No turn runs in that folder until you
        choose.
      </p>
      {problem}
    </Callout>
  );
}

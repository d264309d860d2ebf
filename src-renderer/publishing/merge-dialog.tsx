import { useState, type ReactNode } from 'react';
import { CheckedLine } from '../checks/check-marks';
import type { Standing } from '#contract/landing';
import { useStoreOf } from '../base/use-store-of';
import { Overlays } from '../navigation/overlays';
import { counted } from '#contract/amounts';
import { Callout } from '../ui/callout';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Form } from '../ui/form';
import { useRequest } from '../ui/use-request';
import { CommitMessage, useCommitDraft } from './commit-message';
import { Publisher } from './publisher';

export default function MergeDialog({
  draftId,
  standing,
}: {
  draftId: string;
  standing: Standing;
}): ReactNode {
  const overlays = useStoreOf(Overlays);
  const publisher = useStoreOf(Publisher);
  const { make, problem, isBusy } = useRequest();
  const [reply] = useCommitDraft(draftId);
  const [squashes, setSquashes] = useState(false);
  const [typed, setTyped] = useState<string>();
  const { branch, head, base, uncommitted } = standing;
  if (!branch || !head || !base?.localCommit) return null;

  const message = typed ?? (reply?.ok ? reply.value.message : '');
  const request = {
    draftId,
    branch,
    head,
    base: base.localCommit,
    message: squashes ? message : null,
  };
  const canMerge = !isBusy && request.message?.trim() !== '';
  const merge = async (): Promise<void> => {
    if (canMerge && (await make(publisher.start('mergeBranch', request))) !== undefined) {
      overlays.close();
    }
  };

  return (
    <Dialog title="Merge" width="w-130" onClose={overlays.close}>
      <Form onSubmit={merge}>
        <p className="wrap-anywhere text-soft">
          Merges {counted(base.ahead, 'commit')} of {branch} into your local {base.name}.
          Uncommitted work in the project stays as it is, and nothing is pushed.
        </p>
        {uncommitted > 0 && (
          <Callout tone="warning">
            The uncommitted changes in {counted(uncommitted, 'file')} of this branch are not merged.
          </Callout>
        )}
        <label className="flex items-center gap-2.5 font-medium">
          <input type="checkbox" checked={squashes} onChange={() => setSquashes(!squashes)} />
          Squash into one commit
        </label>
        {squashes && reply?.ok && (
          <CommitMessage
            draftId={draftId}
            draft={reply.value}
            paths={null}
            value={message}
            onChange={setTyped}
          />
        )}
        <CheckedLine
          unlike={
            uncommitted > 0
              ? 'the merge leaves out the uncommitted files'
              : !!standing.incoming && `the branch is behind ${standing.incoming.name}`
          }
        />
        {problem}
        <DialogButtons autoFocus disabled={!canMerge} onCancel={overlays.close}>
          Merge
        </DialogButtons>
      </Form>
    </Dialog>
  );
}

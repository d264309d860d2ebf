import { useState, type ReactNode } from 'react';
import { CheckedLine } from '../checks/check-marks';
import type { PullRequestText } from '#contract/landing';
import { useStoreOf } from '../base/use-store-of';
import { useIsClosing } from '../composer/use-is-closing';
import { Overlays, type Overlay } from '../navigation/overlays';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Form, LinesField, TextField } from '../ui/form';
import { useRequest } from '../ui/use-request';
import { Publisher } from './publisher';
import { useStanding } from './use-standing';
import { WriteButton } from './write-button';

export default function PullRequestDialog({
  draftId,
  branch,
  head,
  text: prepared,
}: Extract<Overlay, { kind: 'pull-request' }>): ReactNode {
  const overlays = useStoreOf(Overlays);
  const publisher = useStoreOf(Publisher);
  const standing = useStanding(draftId);
  const isClosing = useIsClosing();
  const { make, problem, isBusy } = useRequest();
  const [{ title, body }, setText] = useState<PullRequestText>(prepared);
  const [hasOwnText, setHasOwnText] = useState(prepared.isKept);
  const canCreate = !isBusy && title.trim() !== '';

  function change(text: PullRequestText, isOwn: boolean): void {
    setText(text);
    setHasOwnText(isOwn);
    publisher.savePullRequestText({ draftId, branch, ...text });
  }

  function adopt(written: string): void {
    const [first = '', ...rest] = written.split('\n');
    change({ title: first.replace(/^#+ /, '').slice(0, 256), body: rest.join('\n').trim() }, false);
  }

  async function create(): Promise<void> {
    const request = { draftId, branch, head, title, body };
    if (canCreate && (await make(publisher.start('createPullRequest', request))) !== undefined) {
      overlays.close();
    }
  }

  return (
    <Dialog title="Create pull request" width="w-150" onClose={overlays.close}>
      <Form onSubmit={create}>
        <p className="wrap-anywhere text-soft">
          From {branch} into {prepared.base}.
        </p>
        <TextField
          label="Title"
          autoFocus
          maxLength={256}
          value={title}
          readOnly={isClosing}
          onChange={({ currentTarget }) => change({ title: currentTarget.value, body }, true)}
        />
        <LinesField
          label="Text"
          rows={9}
          value={body}
          readOnly={isClosing}
          onChange={({ currentTarget }) => change({ title, body: currentTarget.value }, true)}
        />
        <WriteButton
          request={{ draftId, paths: null, purpose: 'pull-request' }}
          hasOwnText={hasOwnText}
          onText={adopt}
        />
        <CheckedLine
          unlike={
            (standing?.uncommitted !== 0 || standing.head !== head) &&
            'the pull request leaves out the uncommitted files'
          }
        />
        {problem}
        <DialogButtons disabled={!canCreate} onCancel={overlays.close}>
          Create pull request
        </DialogButtons>
      </Form>
    </Dialog>
  );
}

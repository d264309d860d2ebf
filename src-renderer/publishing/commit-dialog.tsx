import { useMemo, useState, type ReactNode } from 'react';
import { CheckedLine } from '../checks/check-marks';
import { versionOf, type CommitDraft, type ReviewedFile } from '#contract/review';
import { useStoreOf } from '../base/use-store-of';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { withModifier } from '../ui/keys';
import { useRequest } from '../ui/use-request';
import { AwaitedFiles } from '../undo/awaited-files';
import { CommitMessage, useCommitDraft } from './commit-message';
import { Publisher } from './publisher';
import { FileSummary } from '../content/file-summary';
import { TickBox, TickList } from '../undo/tick-list';
import { stateOf, withAll } from '../undo/ticks';

interface CommitDialogProps {
  readonly draftId: string;
  readonly paths: readonly string[] | 'all';
  readonly pushes: boolean;
}

export default function CommitDialog(props: CommitDialogProps): ReactNode {
  const overlays = useStoreOf(Overlays);
  const [reply, refresh] = useCommitDraft(props.draftId);

  return (
    <Dialog title="Commit" width="w-140" onClose={overlays.close}>
      <AwaitedFiles reply={reply} />
      {reply?.ok && <CommitForm {...props} draft={reply.value} onRefused={refresh} />}
    </Dialog>
  );
}

interface CommitFormProps extends CommitDialogProps {
  readonly draft: CommitDraft;
  readonly onRefused: () => void;
}

function CommitForm({ draftId, paths, pushes, draft, onRefused }: CommitFormProps): ReactNode {
  const overlays = useStoreOf(Overlays);
  const publisher = useStoreOf(Publisher);
  const { make, problem, isBusy } = useRequest();
  const { repository } = draft;
  const files = useMemo(() => draft.files.filter(({ submodule }) => !submodule), [draft]);
  const submodules = [...new Set(draft.files.flatMap(({ submodule }) => submodule ?? []))];
  const { branch, obstacle } = repository;
  const all = files.map(({ path }) => path);

  const [message, setMessage] = useState(draft.message);
  const [ticks, setTicks] = useState(() => new Set(paths === 'all' ? all : paths));
  const ticked = files.flatMap((file) =>
    ticks.has(file.path) ? { path: file.path, version: versionOf(file) } : [],
  );
  const tick = (some: readonly ReviewedFile[], isTicked: boolean): void =>
    setTicks(
      withAll(
        ticks,
        some.map(({ path }) => path),
        isTicked,
      ),
    );
  const canCommit = branch && !obstacle && !isBusy && ticked.length > 0 && message.trim() !== '';

  const commit = async (): Promise<void> => {
    if (!canCommit) return;
    const started = await make(
      publisher.start('commit', { draftId, branch, message, files: ticked, pushes }),
    );
    if (started === undefined) onRefused();
    else overlays.close();
  };

  return (
    <Form onSubmit={commit}>
      {obstacle && (
        <Callout tone="warning" role="alert">
          {obstacle}
        </Callout>
      )}
      <CommitMessage
        draftId={draftId}
        draft={draft}
        paths={ticked.map(({ path }) => path)}
        value={message}
        onChange={setMessage}
      />
      {submodules.length > 0 && (
        <Callout tone="info">
          The edits in {submodules.join(', ')} lie in a submodule, and can be committed only there.
        </Callout>
      )}
      {draft.files.length === 0 && <p className="text-soft">Everything is committed.</p>}
      {files.length > 0 && (
        <TickList
          files={files}
          tickedCount={ticked.length}
          stateOf={(shown) => stateOf(shown.map(({ path }) => ticks.has(path)))}
          onTick={tick}
          rowsOf={(shown) => shown}
        >
          {(file) => (
            <label key={file.path} className="flex h-7 items-center gap-2.5 px-3 hover:bg-hover">
              <TickBox
                aria-label={file.path}
                state={ticks.has(file.path)}
                onTick={(isTicked) => tick([file], isTicked)}
              />
              <FileSummary file={file} />
            </label>
          )}
        </TickList>
      )}
      {ticked.length > 0 && (
        <CheckedLine
          unlike={ticked.length < draft.files.length && 'this commit takes only some of the files'}
        />
      )}
      {problem}
      <div className="flex items-center gap-2">
        <span className="min-w-0 flex-1 truncate text-soft">{branch && `To ${branch}`}</span>
        <Button onClick={overlays.close}>Cancel</Button>
        <Button look="primary" type="submit" title={withModifier('Enter')} disabled={!canCommit}>
          {pushes ? 'Commit and push' : 'Commit'}
        </Button>
      </div>
    </Form>
  );
}

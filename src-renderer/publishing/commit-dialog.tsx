import { useCallback, useEffect, useMemo, useState, type ReactNode } from 'react';
import type { Reply } from '#contract/reply';
import { versionOf, type CommitDraft, type ReviewedFile } from '#contract/review';
import { useStoreOf } from '../base/use-store-of';
import { Editors } from '../composer/editors';
import { useIsClosing } from '../composer/use-is-closing';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';
import { Form, LinesField } from '../ui/form';
import { hasModifier, withModifier } from '../ui/keys';
import { useRequest } from '../ui/use-request';
import { AwaitedFiles } from '../undo/awaited-files';
import { Publisher } from './publisher';
import { FileSummary } from '../content/file-summary';
import { TickBox, TickList } from '../undo/tick-list';
import { stateOf, withAll } from '../undo/ticks';

interface CommitDialogProps {
  readonly draftId: string;
  readonly paths: readonly string[] | 'all';
}

export default function CommitDialog({ draftId, paths }: CommitDialogProps): ReactNode {
  const overlays = useStoreOf(Overlays);
  const publisher = useStoreOf(Publisher);
  const [reply, setReply] = useState<Reply<CommitDraft>>();
  const refresh = useCallback(
    () => void publisher.prepareCommit(draftId).then(setReply),
    [publisher, draftId],
  );
  useEffect(refresh, [refresh]);

  return (
    <Dialog title="Commit" width="w-140" onClose={overlays.close}>
      <AwaitedFiles reply={reply} />
      {reply?.ok && (
        <CommitForm draftId={draftId} paths={paths} draft={reply.value} onRefused={refresh} />
      )}
    </Dialog>
  );
}

interface CommitFormProps extends CommitDialogProps {
  readonly draft: CommitDraft;
  readonly onRefused: () => void;
}

function CommitForm({ draftId, paths, draft, onRefused }: CommitFormProps): ReactNode {
  const overlays = useStoreOf(Overlays);
  const publisher = useStoreOf(Publisher);
  const editor = useStoreOf(Editors).find(draftId);
  const isClosing = useIsClosing();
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
    if (await make(publisher.commit({ draftId, branch, message, files: ticked }))) overlays.close();
    else onRefused();
  };

  return (
    <Form onSubmit={commit}>
      {obstacle && (
        <Callout tone="warning" role="alert">
          {obstacle}
        </Callout>
      )}
      <LinesField
        label="Commit message"
        autoFocus
        rows={4}
        value={message}
        readOnly={isClosing}
        onFocus={({ currentTarget }) =>
          message === draft.message &&
          currentTarget.setSelectionRange(draft.isKept ? message.length : 0, message.length)
        }
        onChange={({ currentTarget: { value } }) => {
          setMessage(value);
          if (editor) publisher.saveMessage(editor, value);
        }}
        onKeyDown={(event) => event.key === 'Enter' && hasModifier(event) && void commit()}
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
      {problem}
      <div className="flex items-center gap-2">
        <span className="min-w-0 flex-1 truncate text-soft">{branch && `To ${branch}`}</span>
        <Button onClick={overlays.close}>Cancel</Button>
        <Button look="primary" type="submit" title={withModifier('Enter')} disabled={!canCommit}>
          Commit
        </Button>
      </div>
    </Form>
  );
}

import { useState, type ReactNode } from 'react';
import type { PlannedFile, UndoPreview, UndoTarget } from '#contract/changes';
import { useStoreOf } from '../base/use-store-of';
import { Overlays } from '../navigation/overlays';
import { Undoing } from '../operations/undoing';
import { TranscriptStore } from '../transcript/transcript-store';
import { afterFrame } from '../ui/after-frame';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { useRequest } from '../ui/use-request';
import { AwaitedFiles } from './awaited-files';
import { FileTicks } from './file-ticks';
import { usePreview } from './use-preview';

const wording = {
  undo: {
    title: 'Undo changes',
    action: 'Undo',
    lead: 'Takes this turn’s changes out of your files. Later edits stay, except in a file that you overwrite.',
  },
  redo: {
    title: 'Redo changes',
    action: 'Redo',
    lead: 'Makes this turn’s changes again. Later edits stay, except in a file that you overwrite.',
  },
  unrevert: {
    title: 'Undo the revert',
    action: 'Undo',
    lead: 'Brings back what you reverted. Later edits stay, except in a file that you overwrite.',
  },
  apply: {
    title: 'Apply changes',
    action: 'Apply',
    lead: 'Carries what is new in this worktree, committed or not, into the project folder. Edits made there stay, except in a file that you overwrite.',
  },
  unapply: {
    title: 'Undo the Apply',
    action: 'Undo',
    lead: 'Takes these changes out of the project folder again. The worktree keeps them, and they can be applied anew.',
  },
  rewind: {
    title: 'Rewind',
    action: 'Rewind',
    lead: 'Takes this message and all after it out of the conversation, and returns it to the Composer.',
  },
};

interface UndoDialogProps {
  readonly sessionId: string;
  readonly target: UndoTarget;
}

export default function UndoDialog({ sessionId, target }: UndoDialogProps): ReactNode {
  const overlays = useStoreOf(Overlays);
  const { reply, refresh } = usePreview(sessionId, target);
  return (
    <Dialog title={wording[target.kind].title} width="w-140" onClose={overlays.close}>
      <AwaitedFiles reply={reply} />
      {reply?.ok && <Choices sessionId={sessionId} preview={reply.value} onRefused={refresh} />}
    </Dialog>
  );
}

interface ChoicesProps {
  readonly sessionId: string;
  readonly preview: UndoPreview;
  readonly onRefused: () => void;
}

function Choices({ sessionId, preview, onRefused }: ChoicesProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const overlays = useStoreOf(Overlays);
  const transcript = useStoreOf(TranscriptStore);
  const { make, problem, isBusy } = useRequest();
  const [takesFiles, setTakesFiles] = useState(true);
  // A tick in spite of a caution holds only for the file as it was then, which its token names.
  const [skipped, setSkipped] = useState(new Set<string>());
  const [forced, setForced] = useState(new Set<string>());

  const { target, message, files, notes, running } = preview;
  const isRewind = target.kind === 'rewind';
  const isApply = target.kind === 'apply';
  const isTicked = ({ path, token, caution, isBlocked }: PlannedFile): boolean =>
    takesFiles && !isBlocked && (caution ? forced.has(token) : !skipped.has(path));
  const toggle = ({ path, token, caution }: PlannedFile): void =>
    caution
      ? setForced(forced.symmetricDifference(new Set([token])))
      : setSkipped(skipped.symmetricDifference(new Set([path])));

  const stopsOwn = isRewind && running.some((turn) => turn.sessionId === sessionId);
  // A running turn may yet change a file.
  const hasFiles = files.length > 0 || stopsOwn;
  const writes = takesFiles && hasFiles;
  const awaited =
    takesFiles && files.length > 0
      ? running.filter((turn) => !isRewind || turn.sessionId !== sessionId)
      : [];
  const canApply = !isBusy && awaited.length === 0 && (isRewind || files.some(isTicked));

  const apply = async (): Promise<void> => {
    const request = {
      sessionId,
      target,
      shown: files.map(({ path }) => path),
      skipped: writes ? files.flatMap((file) => (isTicked(file) ? [] : file.path)) : 'all',
      forced: [...forced],
    } as const;
    if ((await make(undoing.apply(request))) === undefined) return onRefused();
    overlays.close();
    if (!isRewind) return;
    transcript.jump(null);
    afterFrame(focusComposer);
  };

  return (
    <Form onSubmit={() => canApply && apply()}>
      <p className="text-soft">{wording[target.kind].lead}</p>
      {message && <p className="truncate rounded-lg bg-well px-3 py-1.5">{message}</p>}
      {[
        ...(stopsOwn ? ['The running turn is stopped first, and the queue is held.'] : []),
        ...notes,
      ].map((note) => (
        <Callout key={note} tone="info">
          {note}
        </Callout>
      ))}
      {isRewind && (
        <label className="flex items-center gap-2.5 px-3.25 font-medium has-disabled:text-soft">
          <input
            type="checkbox"
            checked={writes}
            disabled={!hasFiles}
            onChange={() => setTakesFiles(!takesFiles)}
          />
          Undo file changes
        </label>
      )}
      {!isRewind && !hasFiles && (
        <Callout tone="info">
          {isApply ? 'There is nothing new to apply.' : 'That has been done already.'}
        </Callout>
      )}
      {files.length > 0 && (
        <FileTicks
          files={files}
          isApply={isApply}
          isDisabled={!takesFiles || isBusy}
          isTicked={isTicked}
          onToggle={toggle}
        />
      )}
      {awaited.length > 0 && (
        <Callout
          tone="warning"
          actions={
            <Button onClick={() => undoing.stopTurns(awaited)}>
              Stop {awaited.length === 1 ? 'that turn' : 'those turns'}
            </Button>
          }
        >
          Waiting for {awaited.map(({ title }) => `“${title}”`).join(', ')} to finish in this
          folder.
        </Callout>
      )}
      {problem}
      <div className="flex justify-end gap-2">
        <Button onClick={overlays.close}>Cancel</Button>
        <Button look="primary" type="submit" autoFocus disabled={!canApply}>
          {wording[target.kind].action}
        </Button>
      </div>
    </Form>
  );
}

import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { CheckedLine } from '../checks/check-marks';
import type { UndoPreview, UndoTarget } from '#contract/changes';
import type { Conflict, Resolutions } from '#contract/conflicts';
import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { Overlays } from '../navigation/overlays';
import { Undoing } from './undoing';
import { afterFrame } from '../ui/after-frame';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Form } from '../ui/form';
import { onDemand } from '../ui/on-demand';
import { useRequest } from '../ui/use-request';
import { AwaitedFiles } from './awaited-files';
import { FileTicks } from './file-ticks';
import { TickBox } from './tick-list';
import { Ticks } from './ticks';
import { leadOf, wording } from './undo-wording';

const ConflictDialog = onDemand(() => import('./conflicts/conflict-dialog'));

interface UndoDialogProps {
  readonly sessionId: string;
  readonly target: UndoTarget;
  readonly onRewound?: () => void;
  /** Replaces the dialog's action with one that does more, such as Apply and commit. */
  readonly variant?: {
    readonly action: string;
    readonly isReady: boolean;
    readonly fields: ReactNode;
    readonly run: (request: Payload<'applyUndo'>) => Promise<Reply<unknown>>;
  };
}

/** The preview is reloaded after a refusal, and whenever a turn starts or ends. */
export default function UndoDialog({ target, ...props }: UndoDialogProps): ReactNode {
  const overlays = useStoreOf(Overlays);
  const undoing = useStoreOf(Undoing);
  const [reply, setReply] = useState<Reply<UndoPreview>>();
  // Keep the resolved target, so that “the last turn” cannot change while the dialog is open.
  const named = useRef(target);
  const [refusal, setRefusal] = useState<{ resolutions?: Resolutions }>({});
  const turns = useStore(useStoreOf(Library).state, ({ sessions }) =>
    [...sessions.values()]
      .flatMap(({ turnId }) => turnId ?? [])
      .sort()
      .join(),
  );

  useEffect(
    () =>
      unlessOutdated(
        undoing.preview(props.sessionId, named.current, refusal.resolutions),
        (read) => {
          if (read.ok) named.current = read.value.target;
          setReply(read);
        },
      ),
    [undoing, props.sessionId, turns, refusal],
  );

  return (
    <Dialog title={wording[target.kind].title} width="w-140" onClose={overlays.close}>
      <AwaitedFiles reply={reply} />
      {reply?.ok && (
        <Choices
          {...props}
          preview={reply.value}
          onRefused={(resolutions) => setRefusal({ resolutions })}
        />
      )}
    </Dialog>
  );
}

interface ChoicesProps extends Omit<UndoDialogProps, 'target'> {
  readonly preview: UndoPreview;
  readonly onRefused: (resolutions?: Resolutions) => void;
}

function Choices({ sessionId, preview, onRefused, onRewound, variant }: ChoicesProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const overlays = useStoreOf(Overlays);
  const { make, problem, isBusy } = useRequest();
  const [takesFiles, setTakesFiles] = useState(true);
  const [ticks, setTicks] = useState(new Ticks());
  const [conflicts, setConflicts] = useState<readonly Conflict[] | null>(null);

  const { target, message, files, operation, notes, running } = preview;
  const isRewind = target.kind === 'rewind';
  const isApply = target.kind === 'apply';
  const aborts = takesFiles && !!operation && !ticks.keepsOperation;
  const stopsOwn = isRewind && running.some((turn) => turn.sessionId === sessionId);
  // A running turn may yet change a file.
  const hasFiles = files.length > 0 || !!operation || stopsOwn;
  const writes = takesFiles && hasFiles;
  const awaited =
    takesFiles && files.length > 0
      ? running.filter((turn) => !isRewind || turn.sessionId !== sessionId)
      : [];
  const hasWork = isRewind || aborts || files.some((file) => ticks.has(file));
  const canApply = !isBusy && awaited.length === 0 && hasWork && variant?.isReady !== false;

  const apply = async (resolutions?: Resolutions): Promise<void> => {
    const chosen = ticks.asRequest(files);
    const request = {
      sessionId,
      target,
      ...chosen,
      resolutions,
      skipped: writes ? chosen.skipped : 'all',
    } as const;
    const outcome = await make(variant ? variant.run(request) : undoing.apply(request));
    setConflicts(null);
    if (outcome === undefined) return onRefused(resolutions);
    overlays.close();
    if (!isRewind) return;
    onRewound?.();
    afterFrame(focusComposer);
  };

  const submit = (): unknown => {
    const open = writes ? ticks.conflictsIn(files) : [];
    return open.length > 0 ? setConflicts(open) : apply();
  };

  return (
    <Form onSubmit={() => canApply && submit()}>
      <p className="text-soft">{leadOf(target)}</p>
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
      {operation && (
        <label className="flex items-start gap-2.5 px-3.25 has-disabled:text-soft">
          <TickBox
            aria-label={`Abort the ${operation}`}
            className="mt-0.75"
            state={aborts}
            disabled={!takesFiles}
            onTick={(isTicked) => setTicks(ticks.keepingOperation(!isTicked))}
          />
          <span>
            <span className="block font-medium">Abort the {operation}</span>
            <span className="text-soft">
              The turn left it unfinished in git. Its files can be undone only together with it.
            </span>
          </span>
        </label>
      )}
      {takesFiles && isAllUncertain(preview) && (
        <Callout tone="warning">
          <p className="font-medium">Which of these changes do you want undone?</p>
          <p>
            They may have come from you, another program or git, so none is ticked. Unticked files
            stay as they are.
          </p>
        </Callout>
      )}
      {files.length > 0 && (
        <FileTicks
          files={files}
          targetKind={target.kind}
          isDisabled={!takesFiles || isBusy}
          ticks={takesFiles ? ticks : ticks.withFiles(files, false)}
          onChange={setTicks}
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
      {isApply && hasFiles && (
        <CheckedLine
          unlike={
            files.some((file) => !ticks.has(file))
              ? 'only some of the files are ticked'
              : files.some(({ action }) => action === 'merge' || action === 'resolve') &&
                'the changes are merged with the project’s own edits'
          }
        />
      )}
      {variant?.fields}
      {problem}
      <DialogButtons autoFocus={!variant} disabled={!canApply} onCancel={overlays.close}>
        {variant?.action ?? wording[target.kind].action}
      </DialogButtons>
      {conflicts && (
        <ConflictDialog conflicts={conflicts} onDone={apply} onCancel={() => setConflicts(null)} />
      )}
    </Form>
  );
}

/** True if every file starts unticked, and at least one because its changes are uncertain. */
function isAllUncertain({ files }: UndoPreview): boolean {
  return files.some(({ group }) => group) && files.every(({ caution }) => caution);
}

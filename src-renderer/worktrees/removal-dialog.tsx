import type { ReactNode } from 'react';
import type { RemovalQuestion } from '#contract/worktree';
import { FilePath } from '../content/file-path';
import type { RemovalAsk } from '../navigation/overlays';
import { counted, describeSize } from '#contract/amounts';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';

const maxShown = 500;
const listLook = 'max-h-[28vh] divide-y overflow-y-auto rounded-lg border';

/** Explains why a worktree cannot be removed, or asks before deleting files or ending processes. */
export default function RemovalDialog({
  question,
  agree,
  onClose,
}: RemovalAsk & { onClose: () => void }): ReactNode {
  const { worktree, holdsSession, obstacle, unsaved, unstored, occupants } = question;
  const [title, action] = !worktree
    ? ['Close this chat’s terminals?', 'Close terminals']
    : unsaved.length > 0
      ? ['Delete unsaved work?', 'Delete']
      : ['Remove the worktree’s folder?', 'Remove'];
  const confirm = (): void => {
    onClose();
    agree([...unsaved, ...unstored.map(({ path }) => path), ...occupants.map(({ id }) => id)]);
  };

  return (
    <Dialog title={obstacle ? 'The worktree stays' : title} width="w-140" onClose={onClose}>
      {worktree && (
        <p className="wrap-anywhere text-soft select-text">
          <span className="font-medium text-ink">{worktree.branch}</span> in {worktree.path}
        </p>
      )}
      {obstacle && <Callout tone="warning">{obstacle}</Callout>}
      <Occupants occupants={occupants} />
      <Losses label="Unsaved work" files={unsaved.map((path) => ({ path }))}>
        This work is neither in a commit nor in the project folder. It goes for good when the
        session is erased, a day after you delete it.
      </Losses>
      <Losses label="Not stored" files={unstored}>
        Checkpoints do not cover the following, so it would go for good with the folder. All else is
        stored, and comes back with the session.
      </Losses>
      <div className="flex items-center justify-end gap-2">
        {!holdsSession && (
          <p className="flex-1 text-xs text-soft">Settings lists the worktrees that are kept.</p>
        )}
        <Button autoFocus onClick={onClose}>
          {obstacle ? 'OK' : holdsSession ? 'Cancel' : 'Keep the folder'}
        </Button>
        {!obstacle && (
          <Button look="danger" onClick={confirm}>
            {action}
          </Button>
        )}
      </div>
    </Dialog>
  );
}

function Occupants({ occupants }: Pick<RemovalQuestion, 'occupants'>): ReactNode {
  if (occupants.length === 0) return null;
  return (
    <div className="space-y-2">
      <p>The following still runs in the folder.</p>
      <ul aria-label="Still running" tabIndex={0} className={listLook}>
        {occupants.map(({ id, command, isOwned }) => (
          <li key={id} className="flex items-center justify-between gap-3 px-3 py-1.5">
            <span className="truncate font-mono text-xs" title={command}>
              {command}
            </span>
            <span className="shrink-0 text-soft">
              {isOwned ? 'Will be stopped' : 'Keeps running, without its folder'}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

interface LossesProps {
  readonly label: string;
  readonly files: readonly { readonly path: string; readonly bytes?: number }[];
  readonly children: ReactNode;
}

function Losses({ label, files, children }: LossesProps): ReactNode {
  if (files.length === 0) return null;
  return (
    <div className="space-y-2">
      <p>{children}</p>
      <ul aria-label={label} tabIndex={0} className={listLook}>
        {files.slice(0, maxShown).map(({ path, bytes }) => (
          <li key={path} className="flex items-center justify-between gap-3 px-3 py-1.5">
            <FilePath path={path} />
            {bytes !== undefined && (
              <span className="shrink-0 text-soft tabular-nums">{describeSize(bytes)}</span>
            )}
          </li>
        ))}
        {files.length > maxShown && (
          <li className="px-3 py-1.5 text-soft">
            and {counted(files.length - maxShown, 'more file')}
          </li>
        )}
      </ul>
    </div>
  );
}

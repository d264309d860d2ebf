import type { ReactNode } from 'react';
import { FilePath } from '../content/file-path';
import type { RemovalAsk } from '../navigation/overlays';
import { counted, describeSize } from '../ui/amounts';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';

const mostShown = 500;

/** Says why a worktree stays, or asks whether what it alone holds may go. */
export default function RemovalDialog({
  question,
  agree,
  onClose,
}: RemovalAsk & { onClose: () => void }): ReactNode {
  const { worktree, holdsDelete, obstacle, unsaved, unstored } = question;
  const title = unsaved.length > 0 ? 'Delete unsaved work?' : 'Remove the worktree’s folder?';
  const confirm = (): void => {
    onClose();
    agree([...unsaved, ...unstored.map(({ path }) => path)]);
  };

  return (
    <Dialog title={obstacle ? 'The worktree stays' : title} width="w-140" onClose={onClose}>
      <p className="wrap-anywhere text-soft select-text">
        <span className="font-medium text-ink">{worktree.branch}</span> in {worktree.path}
      </p>
      {obstacle && <Callout tone="warning">{obstacle}</Callout>}
      <Losses label="Unsaved work" files={unsaved.map((path) => ({ path }))}>
        This work is neither committed nor applied to the project. It goes for good when the session
        is erased, a day after you delete it.
      </Losses>
      <Losses label="Not stored" files={unstored}>
        Checkpoints do not cover the following, so it would go for good with the folder. All else is
        stored, and comes back with the session.
      </Losses>
      <div className="flex items-center justify-end gap-2">
        {!holdsDelete && (
          <p className="flex-1 text-xs text-soft">Settings lists the worktrees that are kept.</p>
        )}
        <Button autoFocus onClick={onClose}>
          {obstacle ? 'OK' : holdsDelete ? 'Cancel' : 'Keep the folder'}
        </Button>
        {!obstacle && (
          <Button look="danger" onClick={confirm}>
            {unsaved.length > 0 ? 'Delete' : 'Remove'}
          </Button>
        )}
      </div>
    </Dialog>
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
      <ul
        aria-label={label}
        tabIndex={0}
        className="max-h-[28vh] divide-y overflow-y-auto rounded-lg border"
      >
        {files.slice(0, mostShown).map(({ path, bytes }) => (
          <li key={path} className="flex items-center justify-between gap-3 px-3 py-1.5">
            <FilePath path={path} />
            {bytes !== undefined && (
              <span className="shrink-0 text-soft tabular-nums">{describeSize(bytes)}</span>
            )}
          </li>
        ))}
        {files.length > mostShown && (
          <li className="px-3 py-1.5 text-soft">
            and {counted(files.length - mostShown, 'more file')}
          </li>
        )}
      </ul>
    </div>
  );
}

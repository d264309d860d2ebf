import { useId, type ReactNode } from 'react';
import type { PlannedFile } from '#contract/changes';
import { FilePath } from '../content/file-path';
import { counted } from '../ui/amounts';

/** Those with a caution come first, so the rest are ticked. */
const mostShown = 2000;

const actions: Record<PlannedFile['action'], string> = {
  restore: 'Restore',
  merge: 'Merge with later edits',
  overwrite: 'Overwrite all later edits',
  delete: 'Delete',
  none: 'Already so',
};

const applying: typeof actions = {
  ...actions,
  restore: 'Apply',
  merge: 'Merge with the project’s edits',
  overwrite: 'Overwrite the project’s edits',
};

interface FileTicksProps {
  readonly isApply: boolean;
  readonly files: readonly PlannedFile[];
  readonly isDisabled: boolean;
  readonly isTicked: (file: PlannedFile) => boolean;
  readonly onToggle: (file: PlannedFile) => void;
}

export function FileTicks(props: FileTicksProps): ReactNode {
  const { files, isApply, isDisabled, isTicked, onToggle } = props;
  const id = useId();
  return (
    <ul aria-label="Files" className="max-h-[44vh] divide-y overflow-y-auto rounded-lg border">
      {files.slice(0, mostShown).map((file, index) => (
        <li key={file.path}>
          <label className="flex items-start gap-2.5 px-3 py-1.5 hover:bg-hover">
            <input
              type="checkbox"
              aria-label={file.path}
              aria-describedby={`${id}-${index}`}
              className="mt-0.75 shrink-0"
              checked={isTicked(file)}
              disabled={isDisabled || file.isBlocked}
              onChange={() => onToggle(file)}
            />
            <span className="flex min-w-0 flex-1 flex-col">
              <FilePath path={file.path} />
              <span id={`${id}-${index}`} className="text-xs text-warn">
                {file.caution}
              </span>
            </span>
            <span className="shrink-0 text-xs text-soft">
              {isTicked(file) ? (isApply ? applying : actions)[file.action] : 'Leave alone'}
            </span>
          </label>
        </li>
      ))}
      {files.length > mostShown && (
        <li className="px-3 py-1.5 text-soft">
          and {counted(files.length - mostShown, 'more file')}
        </li>
      )}
    </ul>
  );
}

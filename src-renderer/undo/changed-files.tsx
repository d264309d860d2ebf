import type { ChangedFile } from '#contract/changes';
import { useState, type ReactNode } from 'react';
import { ChangeIcon } from '../content/change-icon';
import { FilePath } from '../content/file-path';
import { LineCounts } from '../content/line-counts';
import { UncertainMark } from '../content/uncertain-mark';
import { Button } from '../ui/button';
import { PageLink } from '../ui/page-link';

const shownAtFirst = 6;

interface ChangedFilesProps {
  readonly files: readonly ChangedFile[];
  /** The total number of files, which exceeds `files.length` if the list was truncated. */
  readonly count: number;
  readonly hasLineCounts?: boolean;
  readonly onOpen?: (path: string) => void;
}

export function ChangedFiles({ files, count, ...props }: ChangedFilesProps): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole || count <= shownAtFirst + 1 ? files : files.slice(0, shownAtFirst);
  return (
    <>
      <ul>
        {shown.map((file) => (
          <FileRow key={file.path} file={file} {...props} />
        ))}
      </ul>
      {shown.length < files.length && (
        <Button look="quiet" className="-ml-2" onClick={() => setWhole(true)}>
          Show {count - shown.length} more
        </Button>
      )}
      {isWhole && files.length < count && (
        <p className="py-1 text-soft">and {count - files.length} more</p>
      )}
    </>
  );
}

function FileRow({
  file: { path, oldPath, kind, added, removed, doubt, isUndone },
  hasLineCounts = true,
  onOpen,
}: Omit<ChangedFilesProps, 'files' | 'count'> & { file: ChangedFile }): ReactNode {
  const name = <FilePath path={path} oldPath={oldPath} />;
  return (
    <li className="flex min-h-6 items-center gap-2">
      <ChangeIcon kind={oldPath ? 'renamed' : kind} />
      <span className={`flex min-w-0 flex-1 ${isUndone ? 'line-through decoration-soft' : ''}`}>
        {onOpen ? <PageLink onFollow={() => onOpen(path)}>{name}</PageLink> : name}
        {isUndone && <span className="sr-only">, undone</span>}
      </span>
      {doubt && <UncertainMark reason={doubt} />}
      {hasLineCounts && <LineCounts added={added} removed={removed} />}
    </li>
  );
}

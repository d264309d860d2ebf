import type { ReactNode } from 'react';
import type { ReviewedFile } from '#contract/review';
import { ChangeIcon, type ChangeKind } from './change-icon';
import { LineCounts } from './line-counts';
import { UncertainMark } from './uncertain-mark';

export function FileSummary({ file }: { file: ReviewedFile }): ReactNode {
  return (
    <>
      <ChangeIcon kind={kindOf(file)} />
      <FileName path={file.path} />
      {file.doubt && <UncertainMark reason={file.doubt} />}
      <LineCounts {...file} />
    </>
  );
}

/** When space is short, the folder is truncated before the file name. */
export function FileName({ path }: { path: string }): ReactNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span className="flex min-w-0 flex-1 font-mono text-xs" title={path}>
      <span className="truncate text-soft">{path.slice(0, cut)}</span>
      <span className="max-w-full shrink-0 truncate">{path.slice(cut)}</span>
    </span>
  );
}

function kindOf({ before, after, oldPath }: ReviewedFile): ChangeKind {
  if (oldPath) return 'renamed';
  return before ? (after ? 'edited' : 'deleted') : 'created';
}

import type { ReactNode } from 'react';
import type { ReviewedFile } from '#contract/review';
import { ChangeIcon, type ChangeKind } from './change-icon';
import { LineCounts } from './line-counts';
import { UncertainMark } from './uncertain-mark';

/** When space is short, the folder is truncated before the file name. */
export function FileSummary({ file }: { file: ReviewedFile }): ReactNode {
  const { path, added, removed, state, doubt } = file;
  const cut = path.lastIndexOf('/') + 1;
  return (
    <>
      <ChangeIcon kind={kindOf(file)} />
      <span className="flex min-w-0 flex-1 font-mono text-xs" title={path}>
        <span className="truncate text-soft">{path.slice(0, cut)}</span>
        <span className="max-w-full shrink-0 truncate">{path.slice(cut)}</span>
      </span>
      {doubt && <UncertainMark reason={doubt} />}
      {(state !== 'unchanged' || added === null || removed === null) && <LineCounts {...file} />}
    </>
  );
}

function kindOf({ before, after, oldPath, state }: ReviewedFile): ChangeKind {
  if (state === 'unchanged') return state;
  if (oldPath) return 'renamed';
  return before ? (after ? 'edited' : 'deleted') : 'created';
}

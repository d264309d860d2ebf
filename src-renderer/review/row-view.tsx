import { Undo2 } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { textOfHunk } from '#contract/diff';
import { DiffBar } from '../content/diff/diff-bar';
import { DiffLineView } from '../content/diff/diff-line';
import { Button } from '../ui/button';
import { CommentBox } from './comment-box';
import { FileHeader } from './file-header';
import { FileNote } from './file-note';
import type { Cursor } from './review';
import { oldLinesOf, type Row } from './review-rows';
import { useFileActions } from './use-file-actions';
import { useReview } from './use-review';

type RowOf<Kind> = Extract<Row, { kind: Kind }>;

export const RowView = memo(function RowView(props: { row: Row; isSplit: boolean }): ReactNode {
  const { row, isSplit } = props;
  switch (row.kind) {
    case 'file':
      return <FileHeader section={row.section} />;
    case 'note':
      return <FileNote section={row.section} />;
    case 'comment':
      return <CommentBox id={row.id} isDetached={row.isDetached} />;
    case 'bar':
      return <Bar row={row} />;
    case 'line':
      return <Lines row={row} isSplit={isSplit} />;
  }
});

function Bar({ row: { section, diff, gap, hunk } }: { row: RowOf<'bar'> }): ReactNode {
  const review = useReview();
  const { revert } = useFileActions();
  const { file, loaded } = section;
  const canRevert =
    hunk && !file.state && loaded?.content.kind === 'text' && !loaded.content.isRecoded;
  return (
    <DiffBar
      diff={diff}
      gap={gap}
      onOpen={(lines) => review.open(file.path, oldLinesOf(diff, lines))}
    >
      {canRevert && (
        <Button
          look="quiet"
          onClick={() =>
            revert(file.path, {
              hunk: textOfHunk(diff.lines, hunk),
              line: diff.lines[hunk.start]?.old ?? 0,
              ignoresSpace: loaded.ignoresSpace,
            })
          }
        >
          <Undo2 /> Revert hunk
        </Button>
      )}
    </DiffBar>
  );
}

function Lines({ row, isSplit }: { row: RowOf<'line'>; isSplit: boolean }): ReactNode {
  const { state } = useReview();
  const { diff, at, beside = at, section } = row;
  const { path, before, after, state: fileState } = section.file;
  const isChosen = useStore(state, ({ cursor }) => covers(cursor, path, at));
  const isBesideChosen = useStore(state, ({ cursor }) => covers(cursor, path, beside));
  // A file that has only one version is never shown side by side.
  const only = !before || fileState === 'unchanged' ? 'new' : after ? undefined : 'old';

  if (only ?? !isSplit) {
    return (
      <div data-path={path}>
        <DiffLineView diff={diff} at={at} side={only} isChosen={isChosen} takesComments />
      </div>
    );
  }
  return (
    <div data-path={path} className="grid grid-cols-2 divide-x">
      <DiffLineView diff={diff} at={at} side="old" isChosen={isChosen} takesComments />
      <DiffLineView diff={diff} at={beside} side="new" isChosen={isBesideChosen} takesComments />
    </div>
  );
}

function covers(cursor: Cursor | null, path: string, at: number): boolean {
  if (cursor?.path !== path || !cursor.lines) return false;
  const { from, to } = cursor.lines;
  return Math.min(from, to) <= at && at <= Math.max(from, to);
}

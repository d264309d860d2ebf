import { Undo2 } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { textOfHunk } from '#contract/diff';
import { DiffBar } from '../content/diff/diff-bar';
import { DiffLineView } from '../content/diff/diff-line';
import { Button } from '../ui/button';
import { CommentBox } from './comment-box';
import { focusDiffs } from './diffs-focus';
import { FileHeader } from './file-header';
import { FileNote } from './file-note';
import { LineActions } from './line-actions';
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
      return <Comment row={row} />;
    case 'bar':
      return <Bar row={row} />;
    case 'line':
      return <Lines row={row} isSplit={isSplit} />;
  }
});

function Comment({ row: { id, isDetached } }: { row: RowOf<'comment'> }): ReactNode {
  const { commenting } = useReview();
  return (
    <CommentBox commenting={commenting} id={id} isDetached={isDetached} onLeave={focusDiffs} />
  );
}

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
  const { path, before, after } = section.file;
  const isChosen = useStore(state, ({ cursor }) => covers(cursor, path, at));
  const isBesideChosen = useStore(state, ({ cursor }) => covers(cursor, path, beside));
  // A file that has only one version is never shown side by side.
  const only = !before ? 'new' : after ? undefined : 'old';

  const isOneColumn = only ?? !isSplit;
  const [isHovered, setHovered] = useState(false);
  const line = diff.lines[beside];

  return (
    <div
      data-path={path}
      className={isOneColumn ? 'relative' : 'relative grid grid-cols-2 *:first:border-r'}
      onMouseEnter={() => setHovered(true)}
      onMouseLeave={() => setHovered(false)}
    >
      <DiffLineView
        diff={diff}
        at={at}
        side={isOneColumn ? only : 'old'}
        isChosen={isChosen}
        takesComments
      />
      {!isOneColumn && (
        <DiffLineView diff={diff} at={beside} side="new" isChosen={isBesideChosen} takesComments />
      )}
      {isHovered && line && <LineActions section={section} line={line} />}
    </div>
  );
}

function covers(cursor: Cursor | null, path: string, at: number): boolean {
  if (cursor?.path !== path || !cursor.lines) return false;
  const { from, to } = cursor.lines;
  return Math.min(from, to) <= at && at <= Math.max(from, to);
}

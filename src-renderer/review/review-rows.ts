import type { Span } from '#contract/diff';
import type { Comment, ReviewedFile } from '#contract/review';
import type { Diff } from '../content/diff/diff';
import { rowsOf, type DiffRow } from '../content/diff/diff-rows';
import { locate, locateChanged, type Anchor } from './anchors';
import { isSubmodule, type Loaded } from './diffs';
import { viewedKeyOf, type ReviewState } from './review';

/** Why a file shows no diff until it is unfolded. */
export type Fold = 'chosen' | 'viewed' | 'generated' | 'large' | 'deleted' | 'undone';

export interface Section {
  readonly file: ReviewedFile;
  readonly fold: Fold | null;
  readonly isViewed: boolean;
  /** The user unfolded the file, so its diff is loaded even if it is large. */
  readonly isAsked: boolean;
  readonly loaded: Loaded | undefined;
}

export type Row = { readonly key: string } & (
  | { readonly kind: 'file' | 'note'; readonly section: Section }
  | (DiffRow & { readonly section: Section; readonly diff: Diff })
  /** A detached comment is not shown under its lines, so it quotes them. */
  | {
      readonly kind: 'comment';
      readonly section?: Section;
      readonly id: string;
      readonly isDetached: boolean;
    }
);

export type Placed = Anchor & Pick<Comment, 'id' | 'path'> & { readonly isSent?: boolean };

export interface RowSources extends Pick<ReviewState, 'viewed' | 'isUnfolded' | 'opened'> {
  readonly files: readonly ReviewedFile[];
  readonly diffs: ReadonlyMap<string, Loaded>;
  readonly comments: readonly Placed[];
  readonly isSplit: boolean;
}

const manyLines = 1500;
const manyDeletedLines = 100;

export function reviewRows(sources: RowSources): Row[] {
  const { files, diffs, viewed, isUnfolded } = sources;
  const comments = Map.groupBy(sources.comments, ({ path }) => path);
  const rows: Row[] = [];
  for (const file of files) {
    const { path } = file;
    const isViewed = viewed.size > 0 && viewed.has(viewedKeyOf(file));
    const choice = isUnfolded.get(path);
    const fold = choice === undefined ? foldOf(file, isViewed) : choice ? null : 'chosen';
    const section = { file, fold, isViewed, isAsked: choice === true, loaded: diffs.get(path) };
    addSection(rows, section, comments.get(path) ?? [], sources);
    comments.delete(path);
  }
  for (const { id } of [...comments.values()].flat()) {
    rows.push({ key: id, kind: 'comment', id, isDetached: true });
  }
  return rows;
}

export function needsDiff({ file, fold }: Section): boolean {
  const isOnlyMoved = file.added === 0 && file.removed === 0;
  return !fold && !isSubmodule(file) && !isOnlyMoved;
}

function foldOf(file: ReviewedFile, isViewed: boolean): Fold | null {
  const lines = (file.added ?? 0) + (file.removed ?? 0);
  if (isViewed) return 'viewed';
  if (file.state === 'undone') return 'undone';
  if (file.isGenerated) return 'generated';
  if (!file.after && lines > manyDeletedLines) return 'deleted';
  return lines > manyLines ? 'large' : null;
}

function addSection(
  rows: Row[],
  section: Section,
  comments: readonly Placed[],
  { opened, isSplit }: RowSources,
): void {
  const { file, fold, loaded } = section;
  const { path } = file;
  const diff = needsDiff(section) && loaded?.content.kind === 'text' ? loaded.content.diff : null;
  const placed = comments.map((comment) => ({
    ...comment,
    span:
      diff &&
      (locate(diff.lines, comment) ?? (comment.isSent ? locateChanged(diff.lines, comment) : null)),
  }));
  const addComment = ({ id, span }: (typeof placed)[number]): unknown =>
    rows.push({ key: id, kind: 'comment', section, id, isDetached: !span });

  rows.push({ key: `file ${path}`, kind: 'file', section });
  if (fold !== 'chosen' && fold !== 'viewed') {
    rows.push({ key: `note ${path}`, kind: 'note', section });
  }
  placed.filter(({ span }) => !span).forEach(addComment);
  if (!diff) return;

  const shown = [
    ...(opened.get(path) ?? []).map((lines) => indexesOf(diff, lines)),
    ...placed.flatMap(({ span }) => span ?? []),
  ];
  const under = Map.groupBy(placed, ({ span }) => (span?.end ?? 0) - 1);
  const isWhole = !file.before || !file.after;
  for (const row of rowsOf(diff, shown, isSplit)) {
    if (row.kind === 'bar' && isWhole) continue;
    rows.push({ ...row, key: `${row.kind} ${row.at} ${path}`, section, diff });
    if (row.kind === 'bar' || placed.length === 0) continue;
    for (const at of [row.at, row.beside]) if (at !== undefined) under.get(at)?.forEach(addComment);
  }
}

/** Converts indexes to line numbers in the old version, which stay valid when the file is edited. */
export function oldLinesOf({ lines }: Diff, { start, end }: Span): Span {
  return { start: lines[start]?.old ?? 0, end: (lines[end - 1]?.old ?? 0) + 1 };
}

function indexesOf({ lines }: Diff, { start, end }: Span): Span {
  return {
    start: Math.max(
      0,
      lines.findIndex(({ old }) => old >= start),
    ),
    end: lines.findLastIndex(({ old, sign }) => old < end && sign !== '+') + 1,
  };
}

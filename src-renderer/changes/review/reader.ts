import type { VirtualizerHandle } from 'virtua';
import type { Wish } from '../../navigation/panel';
import { anchorOf, locate } from './anchors';
import { headerHeight } from './file-header';
import type { Cursor, Review } from './review';
import { needsDiff, oldLinesOf, type Row, type Section } from './review-rows';

/** A line and the next ones together tell a place from others like it. */
const anchoredLines = 4;
/** Diffs are read this far beyond what is in view. */
const aheadPixels = 800;
const linesAroundTarget = 5;

/** Where the reader is in the list of rows, and the ways to move there. */
export class Reader {
  rows: readonly Row[] = [];
  list: VirtualizerHandle | null = null;
  #place: { readonly row: Row; readonly index: number; readonly offset: number } | undefined;

  constructor(private readonly review: Review) {}

  attach(list: VirtualizerHandle | null): void {
    if (list) this.list = list;
  }

  /** The first row that the pinned header does not hide. */
  get top(): number {
    return this.list?.findItemIndex(this.list.scrollOffset + headerHeight - 1) ?? 0;
  }

  /** The cursor's row, or the first in view if the reader has scrolled away from it. */
  get current(): number {
    const index = this.indexOf(this.review.state.getState().cursor);
    return index >= 0 && this.#isInView(index) ? index : this.top;
  }

  notePlace(): void {
    const { list, top: index } = this;
    const row = this.rows[index];
    const offset = list ? list.scrollOffset - list.getItemOffset(index) : 0;
    this.#place = row && list?.scrollOffset ? { row, index, offset } : undefined;
  }

  /** Takes new rows, and keeps what the reader was looking at where it was. */
  show(rows: readonly Row[]): void {
    const [before, place] = [this.rows, this.#place];
    this.rows = rows;
    this.#carryCursor(before);
    if (!place || rows === before) return;
    const same = this.#find(place.row);
    const index = same >= 0 ? same : this.#headerAfter(place.row.section);
    const row = rows[index];
    if (!row) return;
    const offset = same >= 0 ? place.offset : 0;
    this.#place = { row, index, offset };
    if (index !== place.index || same < 0) this.list?.scrollToIndex(index, { offset });
  }

  /** Those in view first. */
  sectionsNearby(): Section[] {
    const { list, rows } = this;
    if (!list) return [];
    const { scrollOffset, viewportSize } = list;
    const [first, last] = [-aheadPixels / 2, viewportSize + aheadPixels].map((beyond) =>
      list.findItemIndex(Math.max(0, scrollOffset + beyond)),
    );
    const near = [...rows.slice(this.top, (last ?? 0) + 1), ...rows.slice(first, this.top)];
    return [...new Set(near.flatMap(({ section }) => section ?? []))];
  }

  /** False while the line that is wished for has yet to be read or opened. */
  goTo({ path, line }: Wish): boolean {
    const header = path ? this.indexOf({ path }) : 0;
    const section = this.rows[header]?.section;
    if (!path || !section) return (this.#scrollTo(0, 0), true);
    const content = needsDiff(section) && section.loaded?.content;
    if (!line || !content || content.kind !== 'text') {
      this.moveTo(header);
      return (
        !line ||
        (content !== undefined &&
          !(content && content.kind === 'large' && !section.loaded?.isAsked))
      );
    }

    const { diff } = content;
    const at = diff.lines.findLastIndex((one) => one.new <= line && one.sign !== '-');
    const index = this.indexOf({ path, lines: { from: at, to: at } });
    if (at >= 0 && index < 0) {
      const start = Math.max(0, at - linesAroundTarget);
      const end = Math.min(diff.lines.length, at + linesAroundTarget + 1);
      this.review.open(path, oldLinesOf(diff, { start, end }));
      return false;
    }
    this.review.state.setState({
      cursor: at < 0 ? { path } : { path, lines: { from: at, to: at } },
    });
    this.#scrollTo(at < 0 ? header : index, -(this.list?.viewportSize ?? 0) / 3);
    return true;
  }

  /** Puts the cursor on a file's header, or on the first change under a hunk's. */
  moveTo(index: number): void {
    const row = this.rows[index];
    if (!row?.section) return;
    const { path } = row.section.file;
    const first =
      'diff' in row ? row.diff.lines.findIndex(({ sign }, at) => at >= row.at && sign !== ' ') : -1;
    this.review.state.setState({
      cursor: first < 0 ? { path } : { path, lines: { from: first, to: first } },
    });
    this.#scrollTo(index, row.kind === 'file' ? 0 : -headerHeight);
  }

  /** Scrolls no further than it takes to show a row. */
  reveal(index: number): void {
    const { list } = this;
    if (!list) return;
    const isAbove = list.getItemOffset(index) < list.scrollOffset + headerHeight;
    if (isAbove) this.#scrollTo(index, -headerHeight);
    else list.scrollToIndex(index, { align: 'nearest' });
  }

  indexOf(cursor: Cursor | null): number {
    const at = cursor?.lines?.to;
    return this.rows.findIndex(
      (row) =>
        row.section?.file.path === cursor?.path &&
        (at === undefined
          ? row.kind === 'file'
          : row.kind === 'line' && (row.at === at || row.beside === at)),
    );
  }

  #scrollTo(index: number, offset: number): void {
    const row = this.rows[index];
    this.#place = row && index > 0 ? { row, index, offset } : undefined;
    this.list?.scrollToIndex(index, { offset });
  }

  #isInView(index: number): boolean {
    const { scrollOffset = 0, viewportSize = 0 } = this.list ?? {};
    const offset = (this.list?.getItemOffset(index) ?? 0) - scrollOffset;
    // A scroll that has been asked for may not have happened yet.
    return (
      (offset > -1 && offset < viewportSize) || Math.abs(index - (this.#place?.index ?? -99)) < 6
    );
  }

  /** A row of an earlier list in the present one. A line is found by its text, as its number may have changed. */
  #find(row: Row): number {
    if (row.kind !== 'line' && row.kind !== 'bar')
      return this.rows.findIndex(({ key }) => key === row.key);
    const { path } = row.section.file;
    const at = this.#lineNow(row, row.at) ?? row.at;
    const isThere = (one: Row): boolean =>
      'diff' in one &&
      one.section.file.path === path &&
      (one.kind === row.kind || one.at > at) &&
      Math.max(one.at, (one.kind === 'line' && one.beside === at && at) || 0) >= at;
    return this.rows.findIndex(isThere);
  }

  #lineNow(
    { diff, section }: Extract<Row, { kind: 'line' | 'bar' }>,
    at: number,
  ): number | undefined {
    const content = this.review.diffs.state.getState().get(section.file.path)?.content;
    if (content?.kind !== 'text' || content.diff === diff) return at;
    const isRemoved = diff.lines[at]?.sign === '-';
    const tries = isRemoved ? [1] : [anchoredLines, 1];
    const found = tries.map((count) =>
      locate(content.diff.lines, anchorOf(diff.lines, { start: at, end: at + count })),
    );
    return found.find(Boolean)?.start;
  }

  #carryCursor(before: readonly Row[]): void {
    const { cursor } = this.review.state.getState();
    if (!cursor?.lines) return;
    const { path, lines } = cursor;
    const row = before.find((one) => one.kind === 'line' && one.section.file.path === path);
    const to = row?.kind === 'line' ? this.#lineNow(row, lines.to) : lines.to;
    if (to === lines.to) return;
    const moved = to === undefined ? undefined : { from: lines.from + to - lines.to, to };
    this.review.state.setState({ cursor: { path, lines: moved } });
  }

  /** That of its file, or of the next one if the file has gone from the list. */
  #headerAfter(section: Section | undefined): number {
    const path = section?.file.path;
    return this.rows.findIndex(
      (row) => row.kind === 'file' && path !== undefined && row.section.file.path >= path,
    );
  }
}

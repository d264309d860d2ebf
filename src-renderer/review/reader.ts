import type { PanelTarget } from '../navigation/panel';
import { headerHeight } from './file-header';
import type { Cursor, Review } from './review';
import { needsDiff, oldLinesOf, type Row, type Section } from './review-rows';
import { diffIn, headerFrom, relocateLine, relocateRow, rowOf } from './row-search';
import { Viewport } from './viewport';

/** Diffs are loaded this far beyond the viewport. */
const aheadPixels = 800;
const linesAroundTarget = 5;

/** Tracks the scroll position and the cursor in the list of diffs, and moves them. */
export class Reader {
  readonly viewport = new Viewport();
  rows: readonly Row[] = [];
  /** The top row, and the viewport's offset into that row. Undefined at the start of the list. */
  #place: { readonly index: number; readonly offset: number } | undefined;

  constructor(private readonly review: Review) {}

  /** The first row that the pinned header does not hide. */
  get top(): number {
    return this.viewport.indexAt(this.viewport.start + headerHeight - 1);
  }

  /** The cursor's row, or the top row if the cursor is out of view. */
  get current(): number {
    const { viewport } = this;
    const index = rowOf(this.rows, this.review.state.getState().cursor);
    if (index < 0) return this.top;
    const isInView =
      viewport.endOf(index) > viewport.start &&
      viewport.offsetOf(index) < viewport.start + viewport.size;
    return isInView ? index : this.top;
  }

  notePlace(): void {
    const { viewport, top: index } = this;
    if (viewport.isSettling) return;
    const offset = viewport.start - viewport.offsetOf(index);
    this.#place = viewport.start > 0 ? { index, offset } : undefined;
  }

  /** Replaces the rows, keeping the content in view at the same place on screen. */
  show(rows: readonly Row[]): void {
    const [before, place] = [this.rows, this.#place];
    this.rows = rows;
    this.#carryCursor(before);
    const row = before[place?.index ?? -1];
    if (!place || !row) return;
    const index = relocateRow(rows, row);
    if (index >= 0) return index === place.index ? undefined : this.#scrollTo(index, place.offset);
    const header = row.section ? headerFrom(rows, row.section.file.path) : -1;
    if (header >= 0) this.#scrollTo(header, 0);
  }

  /** Returns the visible files first. */
  sectionsNearby(): Section[] {
    const { viewport, rows, top } = this;
    const first = viewport.indexAt(viewport.start - aheadPixels / 2);
    const last = viewport.indexAt(viewport.start + viewport.size + aheadPixels);
    const near = [...rows.slice(top, last + 1), ...rows.slice(first, top)];
    return [...new Set(near.flatMap(({ section }) => section ?? []))];
  }

  /** Returns false if the target line is not loaded or expanded yet, so the caller must try again. */
  goTo({ path, line }: PanelTarget): boolean {
    const header = path ? rowOf(this.rows, { path }) : -1;
    const section = this.rows[header]?.section;
    if (section && line) return this.#goToLine(header, section, line);
    if (section) this.moveTo(header);
    else this.#scrollTo(0, 0);
    return true;
  }

  /** Moves the cursor to a file's header, or to the first changed line of a hunk. */
  moveTo(index: number): void {
    const row = this.rows[index];
    if (!row?.section) return;
    const lines = 'diff' in row ? row.diff.lines : [];
    const first = lines.findIndex(({ sign }, at) => 'at' in row && at >= row.at && sign !== ' ');
    this.review.state.setState({ cursor: cursorAt(row.section.file.path, first) });
    this.#scrollTo(index, row.kind === 'file' ? 0 : -headerHeight);
  }

  /** Scrolls no further than it takes to show a row. */
  reveal(index: number): void {
    const { viewport } = this;
    const { start, size } = viewport;
    viewport.scrollTo(() =>
      Math.min(
        viewport.offsetOf(index) - headerHeight,
        Math.max(start, viewport.endOf(index) - size),
      ),
    );
  }

  #goToLine(header: number, section: Section, line: number): boolean {
    const { file, loaded } = section;
    const diff = diffIn(this.rows, file.path);
    const at = diff?.lines.findLastIndex((one) => one.new <= line && one.sign !== '-') ?? -1;
    if (!diff || at < 0) {
      this.moveTo(header);
      const isOnItsWay = !loaded || (loaded.content.kind === 'large' && !loaded.isAsked);
      return !(needsDiff(section) && isOnItsWay);
    }

    const cursor = cursorAt(file.path, at);
    const index = rowOf(this.rows, cursor);
    if (index < 0) {
      const start = Math.max(0, at - linesAroundTarget);
      const end = Math.min(diff.lines.length, at + linesAroundTarget + 1);
      this.review.open(file.path, oldLinesOf(diff, { start, end }));
      return false;
    }
    this.review.state.setState({ cursor });
    this.#scrollTo(index, -this.viewport.size / 3);
    return true;
  }

  #scrollTo(index: number, offset: number): void {
    this.#place = index > 0 ? { index, offset } : undefined;
    this.viewport.scrollTo(() => this.viewport.offsetOf(index) + offset);
  }

  #carryCursor(before: readonly Row[]): void {
    const { path = '', lines } = this.review.state.getState().cursor ?? {};
    const [earlier, later] = lines ? [diffIn(before, path), diffIn(this.rows, path)] : [];
    if (!lines || !earlier || earlier === later) return;
    const to = later && relocateLine(earlier, lines.to, later);
    const moved = to === undefined ? undefined : { from: lines.from + to - lines.to, to };
    this.review.state.setState({ cursor: { path, lines: moved } });
  }
}

function cursorAt(path: string, at: number): Cursor {
  return at < 0 ? { path } : { path, lines: { from: at, to: at } };
}

import type { ComponentProps, KeyboardEvent, MouseEvent } from 'react';
import { codeOf } from '../content/diff/diff';
import { anchorOf } from './anchors';
import { diffsId, focusDiffs } from './diffs-focus';
import type { Reader } from './reader';
import type { Row } from './review-rows';
import { useFileActions } from './use-file-actions';
import { useReview } from './use-review';

type Step = 1 | -1;

export function useDiffInput(reader: Reader): ComponentProps<'div'> {
  const review = useReview();
  const { edit, showTurn, openInEditor } = useFileActions();
  const cursor = () => review.state.getState().cursor;

  function choose(path: string, to: number, extending: boolean): void {
    const from = (extending && cursor()?.path === path ? cursor()?.lines?.from : undefined) ?? to;
    review.state.setState({ cursor: { path, lines: { from, to } } });
  }

  function comment(): void {
    const { path = '', lines } = cursor() ?? {};
    const content = review.diffs.state.getState().get(path)?.content;
    if (!lines || content?.kind !== 'text') return;
    const [start, last] = [Math.min(lines.from, lines.to), Math.max(lines.from, lines.to)];
    const anchor = anchorOf(content.diff.lines, { start, end: last + 1 });
    const removed = content.diff.lines.slice(start, last + 1).filter(({ sign }) => sign === '-');
    review.commenting.begin(path, anchor, anchor.side === 'new' ? removed.map(codeOf) : []);
  }

  function next(from: number, step: Step, fits: (row: Row, index: number) => boolean): number {
    const isIt = (row: Row, index: number): boolean =>
      (index - from) * step > 0 && fits(row, index);
    return step > 0 ? reader.rows.findIndex(isIt) : reader.rows.findLastIndex(isIt);
  }

  /** Moves to the next or previous stop. Going back skips the stop that contains the cursor. */
  function jump(step: Step, isStop: (row: Row, index: number) => boolean): void {
    const from = step > 0 ? reader.current : next(reader.current + 1, -1, isStop);
    reader.moveTo(next(from, step, isStop));
  }

  const isFile = (row: Row): boolean => row.kind === 'file';
  /** A file that shows no hunks counts as one stop. */
  function isHunk(row: Row, index: number): boolean {
    if (row.kind !== 'file') return row.kind === 'bar' && row.hunk !== undefined;
    const first = reader.rows[next(index, 1, ({ kind }) => kind !== 'note' && kind !== 'comment')];
    return first?.kind !== 'bar';
  }

  function stepLine(step: Step, extending: boolean): void {
    const index = next(reader.current, step, ({ kind }) => kind === 'line');
    const row = reader.rows[index];
    if (row?.kind !== 'line') return;
    choose(row.section.file.path, row.beside ?? row.at, extending);
    reader.reveal(index);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { target, key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (target instanceof HTMLTextAreaElement || ctrlKey || metaKey || altKey) return;
    const section = reader.rows[reader.current]?.section;
    const actions: Record<string, (() => unknown) | undefined> = {
      j: () => jump(1, isHunk),
      k: () => jump(-1, isHunk),
      n: () => jump(1, isFile),
      p: () => jump(-1, isFile),
      ArrowDown: () => stepLine(1, shiftKey),
      ArrowUp: () => stepLine(-1, shiftKey),
      c: comment,
      v: () => section && review.setViewed(section.file, !section.isViewed),
      x: () => section && review.setUnfolded(section.file.path, section.fold !== null),
      e: () => section && edit(section),
      t: () => section && showTurn(section),
      o: () => section && openInEditor?.(section),
      Enter: target instanceof HTMLElement && target.id === diffsId ? comment : undefined,
    };
    if (!actions[key]) return;
    event.preventDefault();
    focusDiffs();
    actions[key]();
  }

  /** Dragging over line numbers selects lines, and releasing the button starts a comment. */
  function onMouseDown(event: MouseEvent): void {
    const line = event.button === 0 && lineAt(event.target, '.diff-gutter');
    if (!line) return;
    event.preventDefault();
    focusDiffs();
    choose(line.path, line.at, event.shiftKey);

    const drag = new AbortController();
    const extend = ({ target }: Event): void => {
      const over = lineAt(target, '.diff-line');
      if (over?.path === line.path) choose(line.path, over.at, true);
    };
    const end = (): void => (drag.abort(), comment());
    window.addEventListener('mouseover', extend, { signal: drag.signal });
    window.addEventListener('mouseup', end, { signal: drag.signal });
  }

  /** A screen reader's click has `detail` 0 and starts a comment. A click on code only moves the cursor. */
  function onClick({ target, detail, shiftKey }: MouseEvent): void {
    const line = lineAt(target, detail === 0 ? '.diff-gutter' : '.diff-code');
    if (line) choose(line.path, line.at, shiftKey);
    if (line && detail === 0) comment();
  }

  return { onKeyDown, onMouseDown, onClick };
}

function lineAt(target: EventTarget | null, part: string): { path: string; at: number } | null {
  const element = target instanceof Element ? target.closest(part) : null;
  const path = element?.closest<HTMLElement>('[data-path]')?.dataset.path;
  const at = element?.closest<HTMLElement>('[data-at]')?.dataset.at;
  return path && at ? { path, at: Number(at) } : null;
}

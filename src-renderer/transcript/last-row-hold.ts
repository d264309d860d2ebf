// Keeps the last row from growing while the user begins to scroll up from the end of a stream.
//
// While virtua 0.54 believes that the list is scrolling down, it answers the growth of a row whose end is
// in view by scrolling down as far (`shouldKeep` in its `store.ts`). That can cancel the wheel's animation,
// and it counts as scrolling down again, so the list would follow the stream for good. A row that keeps its
// height gives virtua nothing to answer, and virtua forgets the direction once the scrolling has ended.

/** virtua counts scrolling as ended after 150 ms, or after twice that if the wheel has turned. */
const restMs = 350;

export class LastRowHold {
  #row: HTMLElement | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `height` is what virtua last measured, because the row may have grown since then. */
  begin(row: HTMLElement, height: number): void {
    this.release();
    this.#row = row;
    Object.assign(row.style, { maxHeight: `${height}px`, overflowY: 'clip' });
    this.prolong();
  }

  /** Call it whenever the list scrolls. */
  prolong(): void {
    clearTimeout(this.#timer);
    if (this.#row) this.#timer = setTimeout(() => this.release(), restMs);
  }

  release(): void {
    clearTimeout(this.#timer);
    if (this.#row) Object.assign(this.#row.style, { maxHeight: '', overflowY: '' });
    this.#row = undefined;
  }
}

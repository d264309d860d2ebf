import type { VirtualizerHandle } from 'virtua';

/** Rows that scroll into view are measured within this many frames. */
const settlingFrames = 3;

/**
 * Scrolls a virtual list, and corrects the position for a few frames as rows are measured. `scrollToIndex` in
 * virtua 0.54 keeps correcting while new rows appear, which pulls back a user who has scrolled on.
 */
export class Viewport {
  #list: VirtualizerHandle | null = null;
  #element: HTMLElement | null = null;
  #goal: (() => number) | null = null;
  #frame = 0;

  get start(): number {
    return this.#list?.scrollOffset ?? 0;
  }

  get size(): number {
    return this.#list?.viewportSize ?? 0;
  }

  get isSettling(): boolean {
    return this.#goal !== null;
  }

  attach(list: VirtualizerHandle | null, element: HTMLElement | null): void {
    [this.#list, this.#element] = [list, element];
  }

  indexAt(offset: number): number {
    return this.#list?.findItemIndex(Math.max(0, offset)) ?? 0;
  }

  offsetOf(index: number): number {
    return this.#list?.getItemOffset(index) ?? 0;
  }

  endOf(index: number): number {
    return this.offsetOf(index) + (this.#list?.getItemSize(index) ?? 0);
  }

  scrollTo(goal: () => number): void {
    this.#goal = goal;
    // Wait until React's commit is over, because the list cannot render again during a commit.
    queueMicrotask(() => this.settle());
    this.#releaseAfter(settlingFrames);
  }

  /** Call this after rows have been measured. */
  settle(): void {
    if (!this.#goal || !this.#element) return;
    this.#element.scrollTop = this.#goal();
    // The native scroll event would come a frame late, and that frame would show the wrong rows.
    this.#element.dispatchEvent(new Event('scroll'));
  }

  /** Stops correcting the position, for example because the user has scrolled. */
  release(): void {
    this.#goal = null;
    this.#element?.dispatchEvent(new Event('scroll'));
  }

  #releaseAfter(frames: number): void {
    cancelAnimationFrame(this.#frame);
    if (frames === 0) return this.release();
    this.#frame = requestAnimationFrame(() => this.#releaseAfter(frames - 1));
  }
}

import type { VirtualizerHandle } from 'virtua';

/** Rows that come into view are measured within these. */
const settlingFrames = 3;

/**
 * Scrolls a virtual list at once, and again as the rows there are measured. The list's own
 * `scrollToIndex` goes on for as long as new rows appear, which pulls back a reader who scrolls on.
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
    // After React's commit, in which the list cannot draw again.
    queueMicrotask(() => this.settle());
    this.#releaseAfter(settlingFrames);
  }

  /** Call it when rows have been measured. */
  settle(): void {
    if (!this.#goal || !this.#element) return;
    this.#element.scrollTop = this.#goal();
    // The browser's own event would come a frame late, and that frame would show other rows.
    this.#element.dispatchEvent(new Event('scroll'));
  }

  /** The user's own scrolling always wins. */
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

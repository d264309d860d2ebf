/**
 * Runs asynchronous work one item at a time, so that a store's writes cannot overtake each other. Added tasks
 * run in order. When none is waiting, the lane asks `next` for work, so `next` sees the newest state. A
 * failed task rejects only its caller's promise. `next` must never reject, or the lane stays busy forever.
 */
export class Lane {
  readonly #tasks: (() => Promise<void>)[] = [];
  #running: Promise<void> | null = null;

  constructor(
    private readonly next: () => Promise<unknown> | null,
    private readonly onIdle: () => void = () => undefined,
  ) {}

  get isBusy(): boolean {
    return this.#running !== null;
  }

  add<Value>(task: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#tasks.push(() => task().then(resolve, reject));
      this.wake();
    });
  }

  wake(): void {
    if (this.#running) return;
    const first = this.#take();
    if (first) this.#running = this.#drain(first);
  }

  async idle(): Promise<void> {
    while (this.#running) await this.#running;
  }

  #take(): Promise<unknown> | null {
    return this.#tasks.shift()?.() ?? this.next();
  }

  async #drain(first: Promise<unknown>): Promise<void> {
    for (let work: Promise<unknown> | null = first; work; work = this.#take()) await work;
    this.#running = null;
    this.onIdle();
  }
}

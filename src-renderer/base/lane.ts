/**
 * One ordered line of requests, with one in flight. Tasks run in the order given. When none is
 * waiting, `next` is asked for work, so whatever it writes is the newest there is.
 */
export class Lane {
  readonly #tasks: (() => Promise<void>)[] = [];
  #running: Promise<void> | null = null;

  constructor(
    private readonly next: () => Promise<void> | null,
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

  #take(): Promise<void> | null {
    return this.#tasks.shift()?.() ?? this.next();
  }

  async #drain(first: Promise<void>): Promise<void> {
    for (let work: Promise<void> | null = first; work; work = this.#take()) await work;
    this.#running = null;
    this.onIdle();
  }
}

import type { Order, Port, Report } from './pty-host/messages';

export interface PtyHostProcess {
  send(order: Order, port?: Port): void;
  kill(): void;
}

/** Starts the terminals' process. `onExit` is called when that process is gone, for whatever reason. */
export type StartPtyHost = (
  onReport: (report: Report) => void,
  onExit: () => void,
) => PtyHostProcess;

/** A report about one screen, or the news that the screen was lost with the terminals' process. */
export type ScreenListener = (report: Report | { readonly type: 'lost' }) => void;

/** The main process's link to the terminals' process, which runs only while it holds a screen. */
export class PtyClient {
  readonly #screens = new Map<string, ScreenListener>();
  #process: PtyHostProcess | undefined;

  constructor(private readonly start: StartPtyHost) {}

  has(id: string): boolean {
    return this.#screens.has(id);
  }

  create(id: string, text: string, listener: ScreenListener): void {
    this.#process ??= this.#start();
    this.#screens.set(id, listener);
    this.send({ type: 'create', id, text });
  }

  send(order: Order, port?: Port): void {
    this.#process?.send(order, port);
  }

  dispose(id: string): void {
    if (!this.#screens.delete(id)) return;
    this.send({ type: 'dispose', id });
    if (this.#screens.size > 0) return;
    this.#process?.kill();
    this.#process = undefined;
  }

  #start(): PtyHostProcess {
    const started: PtyHostProcess = this.start(
      (report) => this.#screens.get(report.id)?.(report),
      () => {
        if (this.#process !== started) return;
        const listeners = [...this.#screens.values()];
        this.#process = undefined;
        this.#screens.clear();
        for (const listener of listeners) listener({ type: 'lost' });
      },
    );
    return started;
  }
}

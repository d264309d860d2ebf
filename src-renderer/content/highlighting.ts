import { Lane } from '../base/lane';
import { NewestOnly } from '../base/newest-only';
import type { HighlightRequest, Line } from './highlight-messages';

const restMs = 150;
const workerIdleMs = 30_000;

const workerLane = new Lane(
  () => null,
  () => (idleTimer = setTimeout(releaseWorker, workerIdleMs)),
);
let worker: Worker | undefined;
let idleTimer: ReturnType<typeof setTimeout> | undefined;

/** The worker's grammars use a lot of memory, so the worker is stopped when idle. */
function releaseWorker(): void {
  worker?.terminate();
  worker = undefined;
}

function tokenize(request: HighlightRequest): Promise<Line[]> {
  return new Promise((resolve) => {
    clearTimeout(idleTimer);
    worker ??= new Worker(new URL('./highlighter.worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Line[]>) => resolve(data);
    worker.onerror = () => {
      releaseWorker();
      resolve([]);
    };
    worker.postMessage(request);
  });
}

/** Calls `wanted` when the worker is free, and highlights its result unless that is null. */
export function highlight(wanted: () => HighlightRequest | null): Promise<Line[] | null> {
  return workerLane.add(() => {
    const request = wanted();
    return request ? tokenize(request) : Promise.resolve(null);
  });
}

/** Colours one code block off the main thread. Only its newest text is ever worked on. */
export class Highlighting {
  #wanted: HighlightRequest | null = null;
  #lines: readonly Line[] = [];
  readonly #runs = new NewestOnly(() => this.#wanted && this.#work());

  constructor(private readonly show: (lines: readonly Line[]) => void) {}

  request(wanted: HighlightRequest): void {
    this.#wanted = wanted.language ? wanted : null;
    this.#runs.push();
  }

  cancel(): void {
    this.#wanted = null;
  }

  async #work(): Promise<void> {
    const lines = await highlight(() => {
      const request = this.#wanted;
      this.#wanted = null;
      return request;
    });
    if (!lines) return;

    // Reuse the objects of unchanged lines, so that React does not render them again.
    const changedAt = lines.findIndex(({ text }, index) => text !== this.#lines[index]?.text);
    const kept = changedAt < 0 ? lines.length : changedAt;
    this.#lines = [...this.#lines.slice(0, kept), ...lines.slice(kept)];
    this.show(this.#lines);
    await new Promise((resolve) => setTimeout(resolve, restMs));
  }
}

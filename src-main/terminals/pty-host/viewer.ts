import type { ScreenMessage, ScreenSize } from '#contract/terminal';
import type { Port } from './messages';

/** The program is paused when a page is this many characters behind, and resumed below `resumeUnder`. */
const pauseAt = 100_000;
const resumeUnder = 5000;
/** A tty delivers a flood in pieces of 4 KB at most. They are sent on in batches. */
const batchMs = 4;

/** A page that shows a terminal. */
export class Viewer {
  isBehind = false;
  #unparsed = 0;
  #batch = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(readonly port: Port) {}

  /** Output after a pause, such as the echo of a key, is sent at once. */
  show(text: string): void {
    this.#batch += text;
    this.#count(text.length);
    if (!this.#timer) this.#sendBatch();
  }

  resize(size: ScreenSize): void {
    this.#sendBatch();
    this.#send({ type: 'size', ...size });
  }

  noteParsed(length: number): void {
    this.#count(-length);
  }

  #count(change: number): void {
    this.#unparsed += change;
    this.isBehind = this.#unparsed >= (this.isBehind ? resumeUnder : pauseAt);
  }

  #sendBatch(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#batch) return;
    this.#send({ type: 'output', text: this.#batch });
    this.#batch = '';
    this.#timer = setTimeout(() => this.#sendBatch(), batchMs);
  }

  #send(message: ScreenMessage): void {
    this.port.postMessage(message);
  }
}

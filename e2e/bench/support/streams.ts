import { setTimeout as delay } from 'node:timers/promises';
import type { ModelServer } from '../../support/model-server';
import { expect } from './bench';
import { now } from './clock';
import { markdownSection } from './sample-text';

const chunksPerSecond = 200;
const chunkLength = 8;

/** Markdown with code, at a steady rate, until the client closes the connection. */
export class Stream {
  readonly startedAt = now();
  readonly closedAt: Promise<number>;
  chunks = 0;
  /** The number in the heading that was sent last. */
  section = 0;

  constructor(private readonly request) {
    this.closedAt = request.closed.then(now);
  }

  async flow(writer) {
    let unsent = '';
    while (!this.request.isClosed) {
      // By the clock, so that a late timer does not lower the rate.
      while (this.chunks < this.#due) {
        if (unsent.length < chunkLength) unsent += markdownSection(++this.section);
        writer.text(unsent.slice(0, chunkLength));
        unsent = unsent.slice(chunkLength);
        this.chunks++;
      }
      await delay(1000 / chunksPerSecond);
    }
  }

  expectFlowing() {
    expect(this.request.isClosed, 'The stream was closed').toBe(false);
    expect(this.chunks / this.#due, 'The stream’s share of its rate').toBeGreaterThan(0.9);
  }

  get #due() {
    return ((now() - this.startedAt) * chunksPerSecond) / 1000;
  }
}

/** Answers each turn with a stream. Returns the wait for the next one: call it before a send. */
export function serveStreams(model: ModelServer) {
  let announce: (stream: Stream) => void;
  model.reply(async function answer(writer, request) {
    model.reply(answer);
    // A side request, such as for a title, offers no tools.
    if (!request.body.tools?.length) return writer.text('Orchard work');
    const stream = new Stream(request);
    announce(stream);
    await stream.flow(writer);
  });
  return () => new Promise<Stream>((resolve) => (announce = resolve));
}

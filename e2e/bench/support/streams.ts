import { setTimeout as delay } from 'node:timers/promises';
import type { ModelServer } from '../../../testing/model-server';
import { expect } from './bench';
import { now } from './clock';
import type { Holdfast, Peer } from './contenders';
import type { RunningApp } from './running-app';
import { markdownSection } from './sample-text';

const chunksPerSecond = 200;

/** Markdown with code, at a steady rate, until the client closes the connection. */
export class Stream {
  readonly closedAt: Promise<number>;
  chunks = 0;
  /** The number in the heading that was sent last. */
  section = 0;
  #startedAt = 0;

  constructor(
    private readonly request,
    private readonly writer,
    private readonly chunkLength: number,
  ) {
    this.closedAt = request.closed.then(now);
  }

  async flow() {
    this.#startedAt = now();
    const { chunkLength } = this;
    let unsent = '';
    while (!this.request.isClosed) {
      // By the clock, so that a late timer does not lower the rate.
      while (this.chunks < this.#due) {
        if (unsent.length < chunkLength) unsent += markdownSection(++this.section);
        this.writer.text(unsent.slice(0, chunkLength));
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
    return ((now() - this.#startedAt) * chunksPerSecond) / 1000;
  }
}

/**
 * Returns the way to send a message and have it answered with a stream. The stream is held until
 * the page shows its opening, so that an app that is slow to begin has no backlog to work off.
 */
export function serveStreams(model: ModelServer, chunkLength = 8) {
  let announce: (stream: Stream) => void;
  let count = 0;
  const opening = () => `Answer ${count} follows`;
  model.reply(function answer(writer, request) {
    model.reply(answer);
    // A side request, such as for a title, offers no tools.
    if (!request.body.tools?.length) return writer.text('Orchard work');
    writer.text(`${opening()}.\n\n`);
    announce(new Stream(request, writer, chunkLength));
    return request.closed;
  });

  return async (app: RunningApp, client: Holdfast | Peer) => {
    count++;
    const asked = new Promise<Stream>((resolve) => (announce = resolve));
    await client.send(app, 'explain');
    await app.shows(client.transcript, opening());
    const stream = await asked;
    void stream.flow();
    return stream;
  };
}

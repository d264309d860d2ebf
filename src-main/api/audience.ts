import type { AppEvent, Publish } from '#contract/events';
import type { View } from '../settings/layout';

/** The page in one window, and what that page is showing. */
export interface Client {
  readonly id: number;
  send(event: AppEvent): void;
  /** The draft that the page opens when it starts or reloads. */
  draftId: string | null;
  reading: View['reading'];
  /** The session whose output is sent to this page. */
  sessionId: string | null;
  /** A page that has not started yet cannot have unsaved text. */
  hasStarted: boolean;
  /** Aborts when the window has closed. */
  readonly left: AbortController;
}

/** Sends the main process's events to the open pages. */
export class Audience {
  readonly #clients = new Set<Client>();
  readonly #observers = new Set<(event: AppEvent) => void>();
  readonly #held = new WeakMap<Client, AppEvent[]>();
  readonly #firstPage = Promise.withResolvers<void>();

  get clients(): Client[] {
    return [...this.#clients];
  }

  get firstPageStarted(): Promise<void> {
    return this.#firstPage.promise;
  }

  readonly publish: Publish = (event, except) => {
    const about = sessionFollowedFor(event);
    for (const client of this.#clients) {
      if (client.id !== except && (about === null || about === client.sessionId)) {
        client.send(event);
      }
    }
    for (const observe of this.#observers) observe(event);
  };

  join(id: number, draftId: string | null, send: Client['send']): Client {
    const left = new AbortController();
    const client = { id, send, left, draftId, reading: null, sessionId: null, hasStarted: false };
    this.#clients.add(client);
    return client;
  }

  started(client: Client): void {
    client.hasStarted = true;
    this.#firstPage.resolve();
    for (const event of this.#held.get(client)?.splice(0) ?? []) client.send(event);
  }

  sendOnceStarted(client: Client, event: AppEvent): void {
    if (client.hasStarted) client.send(event);
    else this.#held.set(client, [...(this.#held.get(client) ?? []), event]);
  }

  leave(client: Client): void {
    this.#clients.delete(client);
    client.left.abort();
  }

  observe(observer: (event: AppEvent) => void): void {
    this.#observers.add(observer);
  }
}

/** Many sessions can stream at once, so streaming events go only to windows that show the session. */
function sessionFollowedFor(event: AppEvent): string | null {
  if (event.type === 'transcript') return event.sessionId;
  return event.type === 'activity' ? event.activity.sessionId : null;
}

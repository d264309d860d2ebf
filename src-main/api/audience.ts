import type { AppEvent, Publish } from '#contract/events';
import type { View } from '../settings/layout';

/** One window's page, and what it is looking at. */
export interface Client {
  readonly id: number;
  send(event: AppEvent): void;
  /** Where its page starts, and returns to after a reload. */
  draftId: string | null;
  reading: View['reading'];
  /** The session whose output it follows. */
  sessionId: string | null;
  /** A page that has not started holds no text. */
  hasStarted: boolean;
}

/** The pages that main's events go to. */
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
    const client = { id, send, draftId, reading: null, sessionId: null, hasStarted: false };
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
  }

  /** For what the desktop shows outside any page: the theme, and notifications. */
  observe(observer: (event: AppEvent) => void): void {
    this.#observers.add(observer);
  }
}

/** Twenty sessions can stream at once, and a window pays only for the one that it shows. */
function sessionFollowedFor(event: AppEvent): string | null {
  if (event.type === 'transcript') return event.sessionId;
  return event.type === 'activity' ? event.activity.sessionId : null;
}

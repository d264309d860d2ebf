import { createStore } from 'zustand/vanilla';
import type { Reply } from '#contract/reply';
import type { Connection } from './connection';
import { NewestOnly } from './newest-only';

type Write = () => Promise<Reply<unknown>>;

/**
 * Stores what the user types outside the Composer, such as an unsaved edit of a file. Only the newest write
 * for each key is made, and a failed write is repeated until it succeeds.
 */
export class DraftWrites {
  /** `problem` says why something that was typed is not stored yet. */
  readonly state = createStore<{ readonly problem: string | null }>(() => ({ problem: null }));
  readonly #unwritten = new Map<string, Write>();
  readonly #sends = new NewestOnly<Write>((write, key) => this.#send(write, key));

  constructor(private readonly connection: Connection) {}

  push(key: string, write: Write): void {
    this.#unwritten.set(key, write);
    this.#sends.push(write, key);
  }

  /** Returns false if a write has failed, and is waiting to be repeated. */
  async flush(): Promise<boolean> {
    await this.#sends.idle();
    return this.#unwritten.size === 0;
  }

  async #send(write: Write, key: string): Promise<void> {
    const isNewest = (): boolean => this.#unwritten.get(key) === write;
    const reply = await write();
    if (!reply.ok) {
      this.state.setState({ problem: reply.message });
      void this.connection.pause().then(() => isNewest() && this.#sends.push(write, key));
      return;
    }
    if (isNewest()) this.#unwritten.delete(key);
    if (this.#unwritten.size === 0) this.state.setState({ problem: null });
  }
}

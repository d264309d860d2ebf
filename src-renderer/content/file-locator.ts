import { createStore } from 'zustand/vanilla';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';

const askedAtOnce = 1000;

/** Which of the names that the page shows are files of the shown draft's folder. */
export class FileLocator {
  /** A name's path in the folder, or null if it is no file there. `round` counts the times to ask again. */
  readonly state = createStore(() => ({ round: 0, paths: new Map<string, string | null>() }));
  readonly #lane = new Lane(() => (this.#waiting.length > 0 ? this.#ask() : null));
  #draftId: string | undefined;
  #asked = new Set<string>();
  #waiting: string[] = [];

  constructor(private readonly connection: Connection) {}

  /** Files come and go, so this is called whenever they may have. */
  lookIn(draftId: string): void {
    const { round, paths } = this.state.getState();
    const isSame = draftId === this.#draftId;
    [this.#draftId, this.#asked, this.#waiting] = [draftId, new Set(), []];
    this.state.setState({ round: round + 1, paths: isSame ? paths : new Map() });
  }

  locate(name: string): void {
    if (this.#asked.has(name)) return;
    this.#asked.add(name);
    // All that one render brings go in one request.
    if (this.#waiting.push(name) === 1) queueMicrotask(() => this.#lane.wake());
  }

  async #ask(): Promise<void> {
    const draftId = this.#draftId;
    const references = this.#waiting.splice(0, askedAtOnce);
    const reply = draftId && (await this.connection.once('locateFiles', { draftId, references }));
    if (!reply || !reply.ok || draftId !== this.#draftId) return;
    const { paths } = this.state.getState();
    const answers = references.map((name, at) => [name, reply.value[at] ?? null] as const);
    const news = answers.filter(([name, path]) => path !== (paths.get(name) ?? null));
    if (news.length > 0) this.state.setState({ paths: new Map([...paths, ...news]) });
  }
}

import { createStore } from 'zustand/vanilla';
import type { RepositoryState, ReviewedFile, Scope } from '#contract/review';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';

interface Query {
  readonly scope: Scope;
  /** A file to list even if it has no changes. */
  readonly also?: string;
}

export interface ListingState {
  /** What `files` are the answer to. Null until the first has come. */
  readonly query: Query | null;
  readonly files: readonly ReviewedFile[];
  readonly repository: RepositoryState | null;
  readonly problem: string | null;
  /** Why the folder cannot be reached. Nothing is asked again until something happens. */
  readonly failure: string | null;
}

const leastRestMs = 1000;
/** Looking takes at most a fifth of the time, however large or far the folder is. */
const restPerWork = 4;

/** Follows a scope's files, by asking again and again. One request is under way at a time. */
export class Listings {
  readonly state = createStore<ListingState>(() => ({
    query: null,
    files: [],
    repository: null,
    problem: null,
    failure: null,
  }));
  readonly #lane = new Lane(() => (this.#isDue && this.query ? this.#list(this.query) : null));
  #query: Query | null = null;
  #digest: string | undefined;
  #isDue = false;
  #connects = false;
  #rest: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly draftId: string,
    /** Whether looking now would be of use, and would hold up no key. */
    private readonly isGoodTime: () => boolean,
  ) {}

  get query(): Query | null {
    return this.#query;
  }

  /** Null stops it. */
  follow(query: Query | null, options?: { connects: boolean }): void {
    this.#query = query;
    this.refresh(options);
  }

  refresh({ connects = false } = {}): void {
    clearTimeout(this.#rest);
    this.#isDue = true;
    this.#connects ||= connects;
    this.#lane.wake();
  }

  async #list(query: Query): Promise<void> {
    const request = {
      draftId: this.draftId,
      ...query,
      knownDigest: this.#digest,
      connects: this.#connects,
    };
    [this.#isDue, this.#connects] = [false, false];
    const startedAt = performance.now();
    const reply = await this.connection.once('listChanges', request);
    if (query !== this.#query) return;
    if (!reply.ok) return this.state.setState({ failure: reply.message });

    const { files, repository, problem, digest } = reply.value;
    this.#digest = digest;
    const known = this.state.getState().repository;
    this.state.setState({
      query,
      problem,
      failure: null,
      ...(files && { files: JSON.parse(files) as ReviewedFile[] }),
      ...(JSON.stringify(known) !== JSON.stringify(repository) && { repository }),
    });
    this.#restFor(Math.max(leastRestMs, (performance.now() - startedAt) * restPerWork));
  }

  #restFor(ms: number): void {
    clearTimeout(this.#rest);
    const again = (): void =>
      this.isGoodTime() || !this.#query ? this.refresh() : this.#restFor(leastRestMs);
    this.#rest = setTimeout(again, ms);
  }
}

import { createStore } from 'zustand/vanilla';
import type { RepositoryState, ReviewedFile, Scope } from '#contract/review';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';

interface Query {
  readonly scope: Scope;
}

export interface ListingState {
  /** The query that produced `files`. Null until the first reply. */
  readonly query: Query | null;
  readonly files: readonly ReviewedFile[];
  readonly repository: RepositoryState | null;
  readonly problem: string | null;
  /** Why the folder cannot be reached. Polling stops until the next `refresh`. */
  readonly failure: string | null;
}

const minRestMs = 1000;
/** Wait four times as long as a listing took, so that polling uses at most a fifth of the time. */
const restPerWork = 4;

/** Polls main for the changed files of a scope, one request at a time. */
export class Listings {
  readonly state = createStore<ListingState>(() => ({
    query: null,
    files: [],
    repository: null,
    problem: null,
    failure: null,
  }));
  readonly #requests = new NewestOnly(() => this.#query && this.#list(this.#query));
  #query: Query | null = null;
  #digest: string | undefined;
  #connects = false;
  #rest: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly draftId: string,
    /** Whether to poll now: the window is visible and the user is not typing. */
    private readonly isGoodTime: () => boolean,
  ) {}

  get query(): Query | null {
    return this.#query;
  }

  /** Pass null to stop polling. */
  follow(query: Query | null, options?: { connects: boolean }): void {
    this.#query = query;
    this.refresh(options);
  }

  refresh({ connects = false } = {}): void {
    clearTimeout(this.#rest);
    this.#connects ||= connects;
    this.#requests.push();
  }

  async #list(query: Query): Promise<void> {
    const request = {
      draftId: this.draftId,
      ...query,
      knownDigest: this.#digest,
      connects: this.#connects,
    };
    this.#connects = false;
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
    this.#restFor(Math.max(minRestMs, (performance.now() - startedAt) * restPerWork));
  }

  #restFor(ms: number): void {
    clearTimeout(this.#rest);
    const again = (): void =>
      this.isGoodTime() || !this.#query ? this.refresh() : this.#restFor(minRestMs);
    this.#rest = setTimeout(again, ms);
  }
}

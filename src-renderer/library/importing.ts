import { createStore } from 'zustand/vanilla';
import type { Reply } from '#contract/reply';
import type { ImportResult } from '#contract/transfer';
import type { Connection } from '../base/connection';
import type { Overlays } from '../navigation/overlays';
import type { Toasts } from '../ui/toasts';

interface ImportState {
  /** Null when no import is running. */
  readonly percent: number | null;
  readonly results: readonly ImportResult[];
}

/** An import continues after its dialog is closed. */
export class Importing {
  readonly state = createStore<ImportState>(() => ({ percent: null, results: [] }));

  #isAsking = false;

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
    private readonly overlays: Overlays,
  ) {}

  async start(): Promise<void> {
    if (this.state.getState().percent !== null) return this.#show();
    this.state.setState({ results: [] });
    await this.#finish(this.connection.once('importSessions', {}));
  }

  copy(file: string): Promise<void> {
    return this.#finish(this.connection.once('importCopy', { file }));
  }

  receiveProgress(percent: number): void {
    // A progress event can arrive after the import's reply.
    if (!this.#isAsking) return;
    if (this.state.getState().percent === null) this.#show();
    this.state.setState({ percent });
  }

  async #finish(request: Promise<Reply<readonly ImportResult[]>>): Promise<void> {
    const { toasts, overlays } = this;
    this.#isAsking = true;
    const added = (await toasts.report(request)) ?? [];
    this.#isAsking = false;
    this.state.setState(({ results }) => ({
      percent: null,
      results: [...new Map([...results, ...added].map((result) => [result.file, result])).values()],
    }));
    if (added.length === 0 || overlays.shown?.kind === 'import') return;
    toasts.show('The import has finished.', { label: 'Show', run: () => this.#show() });
  }

  #show(): void {
    this.overlays.open({ kind: 'import' });
  }
}

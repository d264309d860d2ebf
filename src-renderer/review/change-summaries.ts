import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import { blankSummary, type ChangeSummary, type LineTotals } from '#contract/review';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { FileLocator } from '../content/file-locator';
import type { Navigation } from '../navigation/navigation';

interface GlanceState {
  readonly draftId: string | null;
  /** Null until main has answered. */
  readonly summary: ChangeSummary | null;
  /** Those of what the panel last listed, while nothing has happened since. */
  readonly listed: LineTotals | null;
  /** Counts the times that the folder's files may have changed. */
  readonly round: number;
}

/** The shown draft's branch and turns, kept current with no git run. */
export class ChangeSummaries {
  readonly state = createStore<GlanceState>(() => ({
    draftId: null,
    summary: null,
    listed: null,
    round: 0,
  }));
  readonly #lane = new Lane(() => (this.#isStale ? this.#read() : null));
  #isStale = false;
  #status: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly navigation: Navigation,
    private readonly locator: FileLocator,
  ) {}

  /** Call it when another draft is shown, and when files may have changed unseen. */
  refresh(draftId = this.state.getState().draftId): void {
    if (!draftId) return;
    this.state.setState((state) => ({
      ...(draftId !== state.draftId && { draftId, summary: null, listed: null }),
      round: state.round + 1,
    }));
    this.locator.lookIn(draftId);
    this.#isStale = true;
    this.#lane.wake();
  }

  receive(event: AppEvent): void {
    const { sessionId, workspaceId } = this.navigation.draft ?? {};
    if (event.type === 'workspace' && event.workspace.id === workspaceId) this.refresh();
    if (event.type === 'session' && event.session.id === sessionId) {
      const status = JSON.stringify([event.session.status, event.session.worktree]);
      if (status !== this.#status) this.refresh();
      this.#status = status;
    }
    if (event.type !== 'transcript' || event.sessionId !== sessionId) return;
    if (event.items.some(({ body }) => ['changes', 'restored', 'rewind'].includes(body.type))) {
      this.state.setState({ listed: null });
      this.refresh();
    }
  }

  /** An open panel knows better. */
  noteListed(draftId: string, listed: LineTotals, branch: string | null | undefined): void {
    const { summary, draftId: shown } = this.state.getState();
    if (draftId !== shown) return;
    const hasSwitched = summary && branch && branch !== summary.branch;
    this.state.setState({ listed, ...(hasSwitched && { summary: { ...summary, branch } }) });
  }

  async #read(): Promise<void> {
    this.#isStale = false;
    const { draftId } = this.state.getState();
    const reply = draftId && (await this.connection.once('summarizeChanges', { draftId }));
    if (!reply || draftId !== this.state.getState().draftId) return;
    this.state.setState({ summary: reply.ok ? reply.value : blankSummary });
  }
}

export function totalsOf(
  counted: readonly { readonly added: number | null; readonly removed: number | null }[],
): LineTotals {
  const sum = (count: keyof LineTotals): number =>
    counted.reduce((total, one) => total + (one[count] ?? 0), 0);
  return { added: sum('added'), removed: sum('removed') };
}

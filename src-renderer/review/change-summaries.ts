import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import { blankSummary, type ChangeSummary, type LineTotals } from '#contract/review';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';
import type { FileLocator } from '../content/file-locator';
import type { Navigation } from '../navigation/navigation';

interface SummaryState {
  readonly draftId: string | null;
  /** Null until main has answered. */
  readonly summary: ChangeSummary | null;
  /** The line totals that the Changes panel last listed. Reset when the transcript reports a change. */
  readonly listed: LineTotals | null;
  /** Incremented whenever the folder's files may have changed. */
  readonly round: number;
}

/** Tracks the current folder's branch and its session's turns, without running git. */
export class ChangeSummaries {
  readonly state = createStore<SummaryState>(() => ({
    draftId: null,
    summary: null,
    listed: null,
    round: 0,
  }));
  readonly #reads = new NewestOnly(() => this.#read());
  #status: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly navigation: Navigation,
    private readonly locator: FileLocator,
  ) {}

  /** Call this when another draft is shown, or when files may have changed without an event. */
  refresh(draftId = this.state.getState().draftId): void {
    if (!draftId) return;
    this.state.setState((state) => ({
      ...(draftId !== state.draftId && { draftId, summary: null, listed: null }),
      round: state.round + 1,
    }));
    this.locator.lookIn(draftId);
    this.#reads.push();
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

  /** Takes the totals and the branch from the open Changes panel, whose listing is more current. */
  noteListed(draftId: string, listed: LineTotals, branch: string | null | undefined): void {
    const { summary, draftId: shown } = this.state.getState();
    if (draftId !== shown) return;
    const hasSwitched = summary && branch && branch !== summary.branch;
    this.state.setState({ listed, ...(hasSwitched && { summary: { ...summary, branch } }) });
  }

  async #read(): Promise<void> {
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

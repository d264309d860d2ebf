import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import type { DraftAction, Standing } from '#contract/landing';
import type { Reply } from '#contract/reply';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import { NewestOnly } from '../base/newest-only';
import type { Navigation } from '../navigation/navigation';

interface StandingState {
  /** The draft that `standing` is about. */
  readonly draftId: string | null;
  readonly standing: Standing | null;
  /** For each project, the git action that was last started from its draft. */
  readonly actions: Readonly<Record<string, DraftAction | null>>;
}

/** Where the shown draft's branch stands. It is read only while something on the page shows it. */
export class Standings {
  readonly state = createStore<StandingState>(() => ({
    draftId: null,
    standing: null,
    actions: {},
  }));
  readonly #lane = new Lane(() => null);
  readonly #refreshes = new NewestOnly(() => this.read());

  constructor(
    private readonly connection: Connection,
    private readonly navigation: Navigation,
    private readonly onActionEnded: () => void,
  ) {}

  refresh(): Promise<void> {
    this.#refreshes.push();
    return this.#refreshes.idle();
  }

  /** If `fetches` is true, the remote is fetched first. */
  read(fetches = false): Promise<Reply<Standing | null>> {
    const draftId = this.navigation.draft?.id ?? '';
    return this.#lane.add(async () => {
      const reply = await this.connection.once('readStanding', { draftId, fetches });
      const known = this.state.getState();
      const standing = reply.ok ? reply.value : null;
      const isSame =
        known.draftId === draftId && JSON.stringify(known.standing) === JSON.stringify(standing);
      if (!isSame) this.state.setState({ draftId, standing });
      return reply;
    });
  }

  async loadAction(workspaceId: string): Promise<void> {
    const reply = await this.connection.once('readDraftAction', { workspaceId });
    if (reply.ok) this.#setAction(workspaceId, reply.value);
  }

  receive(event: AppEvent): void {
    const { id, workspaceId } = this.navigation.draft ?? {};
    if (event.type === 'draft-action') this.#setAction(event.workspaceId, event.action);
    if (
      (event.type !== 'standing' && event.type !== 'draft-action') ||
      event.workspaceId !== workspaceId
    ) {
      return;
    }
    if (event.type === 'draft-action' && event.action?.status === 'in_progress') return;
    if (event.type === 'draft-action') this.onActionEnded();
    if (this.state.getState().draftId === id) void this.refresh();
  }

  #setAction(workspaceId: string, action: DraftAction | null): void {
    this.state.setState(({ actions }) => ({ actions: { ...actions, [workspaceId]: action } }));
  }
}

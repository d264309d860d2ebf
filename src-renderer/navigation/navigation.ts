import { createStore } from 'zustand/vanilla';
import type { Draft, DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';
import type { Toasts } from '../ui/toasts';

/** A page shows one draft. A session's page is the page of that session's draft. */
export interface DraftPage {
  readonly id: string;
  readonly stored: Draft;
}

export interface DraftPages {
  open(opened: OpenedDraft): DraftPage;
  /** Returns a session's draft if this window already has it. Events keep that copy current. */
  known(sessionId: string): OpenedDraft | undefined;
  sendsSettled(): Promise<void>;
}

export interface NavigationState {
  readonly page: DraftPage | null;
  /** The number of completed navigations, including those to the page that was already shown. */
  readonly arrivals: number;
}

/** Decides which draft the window shows. A newer navigation cancels any that is still loading. */
export class Navigation {
  readonly state = createStore<NavigationState>(() => ({ page: null, arrivals: 0 }));
  readonly #restoreTarget = new NewestOnly<string>(async (draftId) => {
    const reply = await this.connection.insist('setRestoreTarget', { draftId });
    if (!reply.ok) console.warn(`The last view could not be saved. ${reply.message}`);
  });
  #intent = 0;

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
    private readonly pages: DraftPages,
  ) {}

  /** The draft that is shown, as main last described it. */
  get draft(): Draft | undefined {
    return this.state.getState().page?.stored;
  }

  /** Opens the target that `find` returns, unless the user has navigated again by then. */
  async go(find: () => Promise<DraftTarget | null>): Promise<void> {
    const intent = ++this.#intent;
    const target = await find();
    if (!target || intent !== this.#intent) return;

    const reply = await this.connection.insist('openDraft', { target });
    if (intent !== this.#intent) return;
    if (reply.ok) this.show(reply.value);
    else this.toasts.show(reply.message);
  }

  open(target: DraftTarget): Promise<void> {
    const isShown = 'sessionId' in target && target.sessionId === this.draft?.sessionId;
    const known = 'sessionId' in target && !isShown && this.pages.known(target.sessionId);
    const going = this.go(() => Promise.resolve(isShown || known ? null : target));
    if (known) this.show(known);
    return going;
  }

  /** Waits for pending sends first, because a pending send still uses the workspace's draft. */
  newSession(workspaceId = this.draft?.workspaceId): Promise<void> {
    return this.go(async () => {
      await this.pages.sendsSettled();
      return workspaceId ? { workspaceId } : null;
    });
  }

  /** Returns a function that says whether the user has navigated since this call. */
  watch(): () => boolean {
    const intent = this.#intent;
    return () => intent !== this.#intent;
  }

  show(opened: OpenedDraft): void {
    const page = this.pages.open(opened);
    if (page.id !== this.draft?.id) this.#restoreTarget.push(page.id);
    this.state.setState(({ arrivals }) => ({ page, arrivals: arrivals + 1 }));
  }

  restoreTargetWritten(): Promise<void> {
    return this.#restoreTarget.idle();
  }
}

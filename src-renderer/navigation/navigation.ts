import { createStore } from 'zustand/vanilla';
import type { Draft, DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { Toasts } from '../ui/toasts';

/** A page shows one draft. A session's page is the page of that session's draft. */
export interface DraftPage {
  readonly id: string;
  readonly stored: Draft;
}

/** The drafts that the window has open. */
export interface DraftPages {
  open(opened: OpenedDraft): DraftPage;
  /** A session's page as this window already has it, which events have kept current. */
  known(sessionId: string): OpenedDraft | undefined;
  sendsSettled(): Promise<void>;
}

export interface NavigationState {
  readonly page: DraftPage | null;
  /** Counts the times that the user asked to go somewhere and got there. */
  readonly arrivals: number;
}

/** What the window shows. Only the user's latest wish can change that. */
export class Navigation {
  readonly state = createStore<NavigationState>(() => ({ page: null, arrivals: 0 }));
  readonly #restoreLane = new Lane(() => this.#writeRestoreTarget());
  #unwrittenTarget: string | null = null;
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

  /** Goes wherever `find` leads, unless the user has asked for something else by then. */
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

  /** A send that has not begun still owns the workspace's draft, so this waits for it. */
  newSession(workspaceId = this.draft?.workspaceId): Promise<void> {
    return this.go(async () => {
      await this.pages.sendsSettled();
      return workspaceId ? { workspaceId } : null;
    });
  }

  /** Returns a way to ask whether the user has since wished to go anywhere. */
  watch(): () => boolean {
    const intent = this.#intent;
    return () => intent !== this.#intent;
  }

  show(opened: OpenedDraft): void {
    const page = this.pages.open(opened);
    if (page.id !== this.draft?.id) {
      this.#unwrittenTarget = page.id;
      this.#restoreLane.wake();
    }
    this.state.setState(({ arrivals }) => ({ page, arrivals: arrivals + 1 }));
  }

  restoreTargetWritten(): Promise<void> {
    return this.#restoreLane.idle();
  }

  #writeRestoreTarget(): Promise<void> | null {
    const draftId = this.#unwrittenTarget;
    this.#unwrittenTarget = null;
    if (draftId === null) return null;
    return this.connection.insist('setRestoreTarget', { draftId }).then((reply) => {
      if (!reply.ok) console.warn(`The last view could not be saved. ${reply.message}`);
    });
  }
}

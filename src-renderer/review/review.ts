import { createStore } from 'zustand/vanilla';
import type { Span } from '#contract/diff';
import {
  versionOf,
  type ChangeSummary,
  type ReviewedFile,
  type Scope,
  type SentComment,
} from '#contract/review';
import { Lane } from '../base/lane';
import { NewestOnly } from '../base/newest-only';
import type { DraftEditor } from '../composer/draft-editor';
import type { PanelTarget } from '../navigation/panel';
import { totalsOf } from './change-summaries';
import { Commenting } from './commenting';
import { Diffs } from './diffs';
import { Listings, type ListingState } from './listings';
import type { ReviewParts } from './review-parts';

/** The current file, and any selected lines in it. `from` is where the selection began. */
export interface Cursor {
  readonly path: string;
  readonly lines?: { readonly from: number; readonly to: number };
}

export interface ReviewState {
  /** Null until the saved review has loaded. */
  readonly scope: Scope | null;
  readonly filter: string;
  /** The `viewedKeyOf` of each file that is marked as viewed. */
  readonly viewed: ReadonlySet<string>;
  /** The files that the user has folded or unfolded by hand, keyed by path. */
  readonly isUnfolded: ReadonlyMap<string, boolean>;
  /** The unchanged lines that the user expanded, keyed by path and numbered as in the old version. */
  readonly opened: ReadonlyMap<string, readonly Span[]>;
  readonly cursor: Cursor | null;
  readonly topPath?: string;
  /** Where to scroll once the rows have loaded. */
  readonly target: PanelTarget | null;
}

const rememberedMarks = 5000;

export function viewedKeyOf(file: ReviewedFile): string {
  return `${file.path}\n${versionOf(file)}`;
}

function defaultScope(summary: ChangeSummary | null): Scope | null {
  return (
    summary && { kind: summary.turns.length === 0 && summary.branch ? 'uncommitted' : 'session' }
  );
}

/** The state of the Changes panel for one session or project, while the panel is open. */
export class Review {
  readonly state = createStore<ReviewState>(() => ({
    scope: null,
    filter: '',
    viewed: new Set(),
    isUnfolded: new Map(),
    opened: new Map(),
    cursor: null,
    target: null,
  }));
  readonly listings: Listings;
  readonly diffs: Diffs;
  readonly commenting: Commenting;
  readonly #saves = new NewestOnly(() => this.#save());
  readonly #marks = new Lane(() => null);
  #chosenScope: Scope | null = null;

  constructor(
    private readonly parts: ReviewParts,
    readonly editor: DraftEditor,
    isGoodTime: () => boolean,
  ) {
    this.listings = new Listings(parts.connection, editor.id, isGoodTime);
    this.diffs = new Diffs(parts.connection, editor.id);
    this.commenting = new Commenting(parts, editor);
  }

  /** Returns a function that stops the review and its polling. */
  start(): () => void {
    const { connection, panel, changeSummaries } = this.parts;
    const stops = [
      this.commenting.start(),
      this.listings.state.subscribe((now, before) => this.#receive(now, before)),
      this.commenting.state.subscribe((now, before) => this.#noteSent(now.sent, before.sent)),
      () => this.listings.follow(null),
      () => this.diffs.want([]),
    ];
    let isStopped = false;
    void connection.once('readReview', { draftId: this.editor.id }).then((reply) => {
      if (isStopped) return;
      this.#chosenScope = reply.ok ? reply.value.scope : null;
      this.state.setState({ viewed: new Set(reply.ok ? reply.value.viewed : []) });
      stops.push(
        panel.requested.subscribe(() => this.#begin()),
        changeSummaries.state.subscribe((now, before) => {
          if (now.round !== before.round) this.listings.refresh();
          if (now.summary !== before.summary) this.#begin();
        }),
      );
      this.#begin();
    });
    return () => {
      isStopped = true;
      for (const stop of stops) stop();
    };
  }

  setScope(scope: Scope): void {
    this.#chosenScope = scope;
    this.#show(scope, { connects: true });
    this.#saves.push();
  }

  setViewed(file: ReviewedFile, isViewed: boolean): void {
    const viewed = new Set(this.state.getState().viewed);
    if (isViewed) viewed.add(viewedKeyOf(file));
    else viewed.delete(viewedKeyOf(file));
    const isUnfolded = new Map(this.state.getState().isUnfolded);
    isUnfolded.delete(file.path);
    this.state.setState({ viewed, isUnfolded });
    this.#saves.push();
    void this.#marks.add(() => this.#mark(file, isViewed));
  }

  setUnfolded(path: string, isIt: boolean): void {
    this.state.setState(({ isUnfolded }) => ({ isUnfolded: new Map(isUnfolded).set(path, isIt) }));
  }

  open(path: string, oldLines: Span): void {
    this.state.setState(({ opened }) => ({
      opened: new Map(opened).set(path, [...(opened.get(path) ?? []), oldLines]),
    }));
  }

  /** Shows the requested target. On opening without one, shows the saved scope or the default scope. */
  #begin(): void {
    const { panel, changeSummaries } = this.parts;
    const requested = panel.requested.getState();
    const shown = this.state.getState().scope;
    const scope =
      requested?.scope ??
      shown ??
      this.#chosenScope ??
      defaultScope(changeSummaries.state.getState().summary);
    if (scope && requested) this.#showTarget(requested, scope);
    else if (scope && !shown) this.#show(scope, { connects: false });
  }

  #showTarget(requested: PanelTarget, scope: Scope): void {
    if (requested.scope) this.setScope(scope);
    else this.#show(scope, { connects: true });
    if (requested.path) this.setUnfolded(requested.path, true);
    this.state.setState({ target: requested, ...(requested.path && { filter: '' }) });
    this.parts.panel.requested.setState(null, true);
  }

  #show(scope: Scope, { connects }: { connects: boolean }): void {
    this.state.setState({ scope });
    this.listings.follow({ scope }, { connects });
  }

  /** A turn's diff would keep showing the lines as they were, so sending comments leaves that scope. */
  #noteSent(sent: readonly SentComment[] | null, before: readonly SentComment[] | null): void {
    const hasNew = before && sent?.some(({ id }) => !before.some((known) => known.id === id));
    if (hasNew && this.state.getState().scope?.kind === 'turn') this.setScope({ kind: 'session' });
  }

  /** A link has no scope, and means the file as it is now. If no diff shows that, the Files tab does. */
  #passOnLink({ files, query, failure }: ListingState): void {
    const { target } = this.state.getState();
    if (!target?.path || target.scope || (query !== this.listings.query && !failure)) return;
    if (!files.some(({ path, state }) => path === target.path && !state)) {
      this.parts.panel.showFile(target);
    }
  }

  async #mark(file: ReviewedFile, isViewed: boolean): Promise<void> {
    const { connection, toasts } = this.parts;
    await toasts.report(connection.once('markViewed', { draftId: this.editor.id, file, isViewed }));
    if (this.state.getState().scope?.kind === 'viewed') this.listings.refresh();
  }

  #receive(listing: ListingState, before: ListingState): void {
    const { files, query, repository } = listing;
    this.#passOnLink(listing);
    const isAnotherScope = JSON.stringify(query?.scope) !== JSON.stringify(before.query?.scope);
    if (isAnotherScope) {
      this.state.setState(({ target }) => ({
        cursor: null,
        opened: new Map(),
        target: target ?? (before.query && {}),
      }));
    }
    if (files !== before.files) {
      const paths = new Set(isAnotherScope ? [] : files.map(({ path }) => path));
      this.diffs.keepOnly(({ file }) => paths.has(file.path));
      void this.commenting.reanchor();
    }
    const standing = files.filter(({ state }) => state !== 'undone');
    this.parts.changeSummaries.noteListed(this.editor.id, totalsOf(standing), repository?.branch);
  }

  async #save(): Promise<void> {
    const { connection, toasts } = this.parts;
    const viewed = [...this.state.getState().viewed].slice(-rememberedMarks);
    const request = { draftId: this.editor.id, scope: this.#chosenScope, viewed };
    await toasts.report(connection.once('saveReview', request));
  }
}

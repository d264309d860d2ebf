import { createStore } from 'zustand/vanilla';
import type { Span } from '#contract/diff';
import { versionOf, type ChangeSummary, type ReviewedFile, type Scope } from '#contract/review';
import { Lane } from '../base/lane';
import type { DraftEditor } from '../composer/draft-editor';
import type { Wish } from '../navigation/panel';
import { totalsOf } from './change-summaries';
import { Commenting } from './commenting';
import { Diffs } from './diffs';
import { Listings, type ListingState } from './listings';
import type { ReviewParts } from './review-parts';

/** A file, and in it a run of lines from where it was begun to where it ends now. */
export interface Cursor {
  readonly path: string;
  readonly lines?: { readonly from: number; readonly to: number };
}

export interface ReviewState {
  /** Null until what was kept has been read. */
  readonly scope: Scope | null;
  readonly filter: string;
  /** Of `markOf`. */
  readonly viewed: ReadonlySet<string>;
  /** By path, where the user has decided. */
  readonly isUnfolded: ReadonlyMap<string, boolean>;
  /** By path, the unchanged lines that the user has asked for, in the numbers of the earlier version. */
  readonly opened: ReadonlyMap<string, readonly Span[]>;
  readonly cursor: Cursor | null;
  /** The file that is at the top of the view. */
  readonly topPath?: string;
  /** Where the list is to go, once it can. */
  readonly target: Wish | null;
}

const rememberedMarks = 5000;

export function markOf(file: ReviewedFile): string {
  return `${file.path}\n${versionOf(file)}`;
}

/** Null until the folder has its summary. */
function usualScope(summary: ChangeSummary | null): Scope | null {
  return (
    summary && { kind: summary.turns.length === 0 && summary.branch ? 'uncommitted' : 'session' }
  );
}

/** One draft's review, while its panel is open. */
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
  readonly #keeping = new Lane(() => (this.#isUnkept ? this.#keep() : null));
  #isUnkept = false;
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

  /** Returns a way to stop. Nothing is asked of main after that. */
  start(): () => void {
    const { connection, panel, changeSummaries } = this.parts;
    const stops = [
      this.commenting.start(),
      this.listings.state.subscribe((now, before) => this.#receive(now, before)),
      () => this.listings.follow(null),
      () => this.diffs.want([]),
    ];
    let isStopped = false;
    void connection.once('readReview', { draftId: this.editor.id }).then((reply) => {
      if (isStopped) return;
      this.#chosenScope = reply.ok ? reply.value.scope : null;
      this.state.setState({ viewed: new Set(reply.ok ? reply.value.viewed : []) });
      stops.push(
        panel.wish.subscribe(() => this.#begin()),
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
    this.#keepSoon();
  }

  setViewed(file: ReviewedFile, isViewed: boolean): void {
    const viewed = new Set(this.state.getState().viewed);
    if (isViewed) viewed.add(markOf(file));
    else viewed.delete(markOf(file));
    const isUnfolded = new Map(this.state.getState().isUnfolded);
    isUnfolded.delete(file.path);
    this.state.setState({ viewed, isUnfolded });
    this.#keepSoon();
  }

  setUnfolded(path: string, isIt: boolean): void {
    this.state.setState(({ isUnfolded }) => ({ isUnfolded: new Map(isUnfolded).set(path, isIt) }));
  }

  open(path: string, oldLines: Span): void {
    this.state.setState(({ opened }) => ({
      opened: new Map(opened).set(path, [...(opened.get(path) ?? []), oldLines]),
    }));
  }

  /** Shows what is wished for, or at first the scope that was kept or the one that suits the folder. */
  #begin(): void {
    const { panel, changeSummaries } = this.parts;
    const wish = panel.wish.getState();
    const shown = this.state.getState().scope;
    const scope =
      wish?.scope ??
      shown ??
      this.#chosenScope ??
      usualScope(changeSummaries.state.getState().summary);
    if (scope && wish) this.#grant(wish, scope);
    else if (scope && !shown) this.#show(scope, { connects: false });
  }

  #grant(wish: Wish, scope: Scope): void {
    // With a scope, the file is one of its own, which may no longer be on disk.
    if (wish.scope) this.setScope(scope);
    else this.#show(scope, { also: wish.path, connects: true });
    if (wish.path) this.setUnfolded(wish.path, true);
    this.state.setState({ target: wish, ...(wish.path && { filter: '' }) });
    this.parts.panel.wish.setState(null, true);
  }

  #show(scope: Scope, { also, connects }: { also?: string; connects: boolean }): void {
    this.state.setState({ scope });
    this.listings.follow({ scope, also }, { connects });
  }

  #receive({ files, query, repository }: ListingState, before: ListingState): void {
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

  #keepSoon(): void {
    this.#isUnkept = true;
    this.#keeping.wake();
  }

  async #keep(): Promise<void> {
    this.#isUnkept = false;
    const { connection, toasts } = this.parts;
    const viewed = [...this.state.getState().viewed].slice(-rememberedMarks);
    const request = { draftId: this.editor.id, scope: this.#chosenScope, viewed };
    await toasts.report(connection.once('keepReview', request));
  }
}

import { createStore } from 'zustand/vanilla';
import type { Span } from '#contract/diff';
import { versionOf, type ReviewedFile, type Scope } from '#contract/review';
import { Lane } from '../../base/lane';
import type { DraftEditor } from '../../composer/draft-editor';
import type { Panel, Wish } from '../../navigation/panel';
import { totalsOf, type Glances } from '../glances';
import { Commenting, type CommentingParts } from './commenting';
import { Diffs } from './diffs';
import { Listings, type ListingState } from './listings';

export interface ReviewParts extends CommentingParts {
  readonly panel: Panel;
  readonly glances: Glances;
}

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
  /** Where the list is to go, once it can. */
  readonly target: Wish | null;
}

const rememberedMarks = 5000;

export function markOf(file: ReviewedFile): string {
  return `${file.path}\n${versionOf(file)}`;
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
    isSeen: () => boolean,
  ) {
    this.listings = new Listings(parts.connection, editor.id, isSeen);
    this.diffs = new Diffs(parts.connection, editor.id);
    this.commenting = new Commenting(parts, editor);
  }

  /** Returns a way to stop. Nothing is asked of main after that. */
  start(): () => void {
    const { connection, panel, glances } = this.parts;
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
        panel.wish.subscribe(() => this.#takeWish()),
        glances.state.subscribe((now, before) => {
          if (now.round !== before.round) this.listings.refresh();
          if (now.glance !== before.glance) this.#takeWish();
        }),
      );
      this.#takeWish();
    });
    return () => {
      isStopped = true;
      for (const stop of stops) stop();
    };
  }

  setScope(scope: Scope): void {
    this.#chosenScope = scope;
    this.#show(scope);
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

  #takeWish(): void {
    const { panel, glances } = this.parts;
    const wish = panel.wish.getState();
    const { glance } = glances.state.getState();
    const usual =
      glance &&
      ({ kind: glance.turns.length > 0 || !glance.branch ? 'session' : 'uncommitted' } as const);
    const shown = this.state.getState().scope;
    const scope = wish?.scope ?? shown ?? this.#chosenScope ?? usual;
    if (!scope) return;
    if (!wish) return shown ? undefined : this.#show(scope);

    panel.wish.setState(null, true);
    this.listings.refresh({ connects: true });
    if (wish.scope) this.#chosenScope = scope;
    if (wish.scope) this.#keepSoon();
    // With a scope, the file is one of its own, which may no longer be on disk.
    this.#show(scope, wish.scope ? undefined : wish.path);
    if (wish.path) this.setUnfolded(wish.path, true);
    this.state.setState({ target: wish, ...(wish.path && { filter: '' }) });
  }

  #show(scope: Scope, also?: string): void {
    this.state.setState({ scope });
    this.listings.follow({ scope, also });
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
    const paths = new Set(files === before.files ? [] : files.map(({ path }) => path));
    this.diffs.keepOnly(({ file, content }) =>
      files === before.files
        ? content.kind !== 'failed' || query === before.query
        : !isAnotherScope && paths.has(file.path),
    );
    if (files !== before.files) void this.commenting.reanchor();
    const standing = files.filter(({ state }) => state !== 'undone');
    this.parts.glances.noteListed(this.editor.id, totalsOf(standing), repository?.branch);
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

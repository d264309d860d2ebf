import { createStore } from 'zustand/vanilla';
import { parseDiff } from '#contract/diff';
import { specialModes, versionOf, type FileContent, type ReviewedFile } from '#contract/review';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import { Diff } from '../content/diff/diff';

export type Content =
  | (Omit<Extract<FileContent, { kind: 'text' }>, 'body'> & { readonly diff: Diff })
  | Exclude<FileContent, { kind: 'text' }>
  | { readonly kind: 'failed'; readonly message: string };

/** A diff and the options that it was read with. It stays on screen until a newer diff has loaded. */
export interface Loaded {
  readonly file: ReviewedFile;
  readonly isAsked: boolean;
  readonly ignoresSpace: boolean;
  readonly content: Content;
}

export type Wanted = Omit<Loaded, 'content'>;

/** sshd allows ten sessions at once by default. */
const atOnce = 4;

export function isSubmodule({ before, after }: ReviewedFile): boolean {
  return [before?.mode, after?.mode].includes(specialModes.submodule);
}

/** Loads the diffs of the files near the viewport, keyed by path. */
export class Diffs {
  readonly state = createStore<ReadonlyMap<string, Loaded>>(() => new Map());
  readonly #lane = new Lane(() => {
    const due = this.#wanted.filter((wanted) => !this.#has(wanted)).slice(0, atOnce);
    return due.length > 0 ? this.#load(due) : null;
  });
  #wanted: readonly Wanted[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly draftId: string,
  ) {}

  /** Replaces the previous list, so that files that the user scrolled past are never read. */
  want(wanted: readonly Wanted[]): void {
    this.#wanted = wanted;
    this.#lane.wake();
  }

  keepOnly(isKept: (loaded: Loaded) => boolean): void {
    const all = [...this.state.getState()];
    const kept = all.filter(([, loaded]) => isKept(loaded));
    if (kept.length < all.length) this.state.setState(new Map(kept), true);
  }

  #has({ file, isAsked, ignoresSpace }: Wanted): boolean {
    const loaded = this.state.getState().get(file.path);
    if (!loaded || versionOf(loaded.file) !== versionOf(file)) return false;
    const isTooLittle = loaded.content.kind === 'large' && isAsked && !loaded.isAsked;
    return loaded.ignoresSpace === ignoresSpace && !isTooLittle;
  }

  async #load(due: readonly Wanted[]): Promise<void> {
    const loaded = await Promise.all(
      due.map(async (one) => [one.file.path, { ...one, content: await this.#read(one) }] as const),
    );
    this.state.setState((known) => new Map([...known, ...loaded]), true);
  }

  async #read(wanted: Wanted): Promise<Content> {
    const reply = await this.connection.once('readDiff', { draftId: this.draftId, ...wanted });
    if (!reply.ok) return { kind: 'failed', message: reply.message };
    if (reply.value.kind !== 'text') return reply.value;
    const { body, ...marks } = reply.value;
    return { ...marks, diff: new Diff(parseDiff(body), wanted.file.path) };
  }
}

import { createStore } from 'zustand/vanilla';
import { hunksOf, type DiffLine, type Span } from '#contract/diff';
import type { Line } from '../highlight-messages';
import { highlight } from '../highlighting';

export type Side = 'old' | 'new';

/** Of a longer line, this much is drawn at first, coloured, and quoted in a comment. */
export const lineCharacters = 2000;

/** So many lines are coloured at a time, and only while one of them is in view. */
const blockLines = 1000;

export function isOn(side: Side, { sign }: DiffLine): boolean {
  return sign !== (side === 'old' ? '+' : '-');
}

export function codeOf({ text }: DiffLine): string {
  return text.slice(0, lineCharacters).replace(/\r$/, '');
}

/** One file's diff, with what is worked out about it as it is drawn. */
export class Diff {
  readonly hunks: readonly Span[];
  /** By the index of each line that has been coloured. */
  readonly colours = createStore<ReadonlyMap<number, Line['tokens']>>(() => new Map());
  readonly #language: string;
  readonly #readers = new Map<number, number>();
  readonly #coloured = new Set<number>();
  #partners: Map<number, number> | undefined;

  constructor(
    readonly lines: readonly DiffLine[],
    path: string,
    /** False for a fragment whose place in its file is unknown. */
    readonly isNumbered = true,
  ) {
    this.hunks = hunksOf(lines);
    this.#language = /[^./\\]*$/.exec(path)?.[0] ?? '';
  }

  get digits(): number {
    const last = this.lines.at(-1);
    return Math.max(2, String(Math.max(last?.old ?? 0, last?.new ?? 0)).length);
  }

  /** The added line that takes a removed one's place, or the other way round. */
  partnerOf(index: number): number | undefined {
    return (this.#partners ??= pairUp(this.lines)).get(index);
  }

  /** Asks for a line's colours. Returns a way to say that it is no longer in view. */
  watch(index: number): () => void {
    const block = Math.floor(index / blockLines);
    const count = (change: number): void =>
      void this.#readers.set(block, (this.#readers.get(block) ?? 0) + change);
    count(1);
    if (!this.#coloured.has(block)) void this.#colour(block);
    return () => count(-1);
  }

  /** Each version is coloured by itself, as the program that it is. */
  async #colour(block: number): Promise<void> {
    this.#coloured.add(block);
    const start = block * blockLines;
    const own = this.lines.slice(start, start + blockLines);
    const sides: Side[] = own.some(({ sign }) => sign === '-') ? ['new', 'old'] : ['new'];
    for (const side of sides) {
      const indexes = own.flatMap((line, at) => (isOn(side, line) ? start + at : []));
      const text = own.flatMap((line) => (isOn(side, line) ? codeOf(line) : [])).join('\n');
      const request = { text, language: this.#language };
      const found = await highlight(() => (this.#readers.get(block) ? request : null));
      if (!found) return void this.#coloured.delete(block);
      const added = found.map(({ tokens }, at) => [indexes[at] ?? -1, tokens] as const);
      this.colours.setState((known) => new Map([...added, ...known]), true);
    }
  }
}

function pairUp(lines: readonly DiffLine[]): Map<number, number> {
  const partners = new Map<number, number>();
  let removed: number[] = [];
  let taken = 0;
  for (const [index, { sign }] of lines.entries()) {
    if (sign !== '+' && lines[index - 1]?.sign !== '-') [removed, taken] = [[], 0];
    if (sign === ' ') removed = [];
    if (sign === '-') removed.push(index);
    const partner = sign === '+' ? removed[taken++] : undefined;
    if (partner !== undefined) partners.set(index, partner).set(partner, index);
  }
  return partners;
}

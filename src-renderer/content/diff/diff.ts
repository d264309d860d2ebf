import { createStore } from 'zustand/vanilla';
import { hunksOf, type DiffLine, type Span } from '#contract/diff';
import type { Line } from '../highlight-messages';
import { highlight } from '../highlighting';

export type Side = 'old' | 'new';

/** Only this much of a long line is drawn at first, highlighted, or quoted in a comment. */
export const lineCharacters = 2000;

/** Lines are highlighted in blocks of this size, and only while part of the block is in view. */
const blockLines = 1000;

export function isOn(side: Side, { sign }: DiffLine): boolean {
  return sign !== (side === 'old' ? '+' : '-');
}

export function codeOf({ text }: DiffLine): string {
  return text.slice(0, lineCharacters).replace(/\r$/, '');
}

/** One file's diff. Colours and line pairs are computed lazily, as lines are drawn. */
export class Diff {
  readonly hunks: readonly Span[];
  /** Syntax tokens, by line index. */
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

  /** Returns the added line that replaces a removed line, or the reverse. */
  partnerOf(index: number): number | undefined {
    return (this.#partners ??= pairUp(this.lines)).get(index);
  }

  /** Requests colours for a visible line. Call the returned function when the line leaves the view. */
  watch(index: number): () => void {
    const block = Math.floor(index / blockLines);
    const count = (change: number): void =>
      void this.#readers.set(block, (this.#readers.get(block) ?? 0) + change);
    count(1);
    if (!this.#coloured.has(block)) void this.#colour(block);
    return () => count(-1);
  }

  /** The old and new versions are highlighted separately, because their mixed lines are not valid code. */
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

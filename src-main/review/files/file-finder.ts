import fuzzysort from 'fuzzysort';
import type { HostFolder } from '../../hosts/host';
import { listFiles } from './file-list';

/** An older list is used once more, while a new one is read. */
const freshForMs = 5000;
const keptForMs = 60_000;
const resultCount = 30;
/** Fuzzy scoring is slow, so a cheap rank first picks this many candidates. */
const candidateCount = 200;
/** A recent or changed file comes first if it matches at least this well, on fuzzysort's scale of 0 to 1. */
const preferredThreshold = 0.3;

interface File {
  readonly path: string;
  readonly folded: string;
  readonly nameAt: number;
}

interface Index {
  readonly files: readonly File[];
  readonly paths: ReadonlySet<string>;
  readonly changed: readonly string[];
  /** The last query and its matches. A longer query needs to search only those. */
  last?: { readonly letters: string; readonly matches: readonly File[] };
}

/** Fuzzy search over the file names of the folder that was searched last. */
export class FileFinder {
  #cache: { key: string; index: Promise<Index>; readAt: number } | undefined;
  #release: NodeJS.Timeout | undefined;

  /** The files in `preferred` come first, and then those that git reports as changed. */
  async find(folder: HostFolder, given: string, preferred: readonly string[]): Promise<string[]> {
    const index = await this.#indexOf(folder, given === '');
    const first = [...new Set([...preferred, ...index.changed])].filter((path) =>
      index.paths.has(path),
    );
    const query = folded(given.trim());
    if (query === '') {
      const shallow = best(index.files, ({ path }) => path.split('/').length).map(
        ({ path }) => path,
      );
      const byDepth = (a: string, b: string): number =>
        a.split('/').length - b.split('/').length || (a < b ? -1 : 1);
      return [...new Set([...first, ...shallow.sort(byDepth)])].slice(0, resultCount);
    }

    const matches = matching(index, query.replaceAll(' ', ''));
    const rankOf = closenessTo(query);
    const isFirst = new Set(first);
    const options = { key: 'folded', limit: resultCount };
    const found = [
      ...fuzzysort.go(
        query,
        best(
          matches.filter(({ path }) => isFirst.has(path)),
          rankOf,
        ),
        {
          ...options,
          threshold: preferredThreshold,
        },
      ),
      ...fuzzysort.go(query, best(matches, rankOf), { ...options, threshold: 0 }),
    ].map(({ obj }) => obj);
    // A name that was typed in full beats everything else.
    const exact = found.filter((file) =>
      [0, file.nameAt].some((at) => file.folded.slice(at) === query),
    );
    return [...new Set([...exact, ...found].map(({ path }) => path))].slice(0, resultCount);
  }

  /** Only a search that has just begun waits for a new list. Later keys are answered at once. */
  #indexOf(folder: HostFolder, isNewSearch: boolean): Promise<Index> {
    const key = `${folder.host.id}:${folder.cwd}`;
    const known = this.#cache?.key === key ? this.#cache : undefined;
    clearTimeout(this.#release);
    this.#release = setTimeout(() => {
      this.#cache = undefined;
      fuzzysort.cleanup();
    }, keptForMs).unref();
    if (known && !isNewSearch && Date.now() - known.readAt < freshForMs) return known.index;

    const reading = readIndex(folder);
    const index = known && !isNewSearch ? known.index : reading;
    const cache = (this.#cache = { key, index, readAt: Infinity });
    reading.then(
      () => Object.assign(cache, { index: reading, readAt: Date.now() }),
      // A failure is not cached, so that the next key tries again.
      () => this.#cache === cache && (this.#cache = undefined),
    );
    return index;
  }
}

async function readIndex(folder: HostFolder): Promise<Index> {
  const { paths, changed } = await listFiles(folder);
  const files: File[] = [];
  for (const path of paths) {
    const text = folded(path);
    // Pause now and then, so that a large folder does not delay a saved key.
    if (files.push({ path, folded: text, nameAt: text.lastIndexOf('/') + 1 }) % 10_000 === 0) {
      await new Promise(setImmediate);
    }
  }
  return { files, changed, paths: new Set(paths) };
}

/** Ignores case and accents. macOS may store “é” as two characters, where a keyboard types one. */
function folded(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
}

function matching(index: Index, letters: string): readonly File[] {
  const pool =
    index.last && letters.startsWith(index.last.letters) ? index.last.matches : index.files;
  const matches = pool.filter((file) => containsInOrder(file.folded, letters, 0));
  index.last = { letters, matches };
  return matches;
}

/** `rankOf` returns a small integer, where lower is better. */
function best(files: readonly File[], rankOf: (file: File) => number): File[] {
  const byRank: File[][] = [];
  for (const file of files) {
    const alike = (byRank[rankOf(file)] ??= []);
    if (alike.length < candidateCount) alike.push(file);
  }
  return byRank.flat().slice(0, candidateCount);
}

function closenessTo(query: string): (file: File) => number {
  const letters = query.replaceAll(' ', '');
  return ({ folded: text, nameAt }) => {
    const inName = containsInOrder(text, letters, nameAt);
    const closeness =
      inName && text.includes(query, nameAt) ? 0 : text.includes(query) ? 1 : inName ? 2 : 3;
    return closeness * 256 + Math.min(text.length, 255);
  };
}

function containsInOrder(text: string, letters: string, from: number): boolean {
  let at = from;
  for (let index = 0; index < letters.length; index++) {
    at = text.indexOf(letters.charAt(index), at) + 1;
    if (at === 0) return false;
  }
  return true;
}

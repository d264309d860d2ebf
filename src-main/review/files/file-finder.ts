import fuzzysort from 'fuzzysort';
import type { HostFolder } from '../../hosts/host';
import { candidatesFor, folded, fileNameOf, type FileName } from './file-candidates';
import { listFiles } from './file-list';

/** After a pause in typing this long, the cached list answers one more query while a new list is read. */
const pauseMs = 5000;
const keptForMs = 60_000;
const resultCount = 30;
/** An empty query sorts this many of the files at each depth. */
const mostSorted = 200;
/** A recent or changed file comes first if it matches at least this well, on fuzzysort's scale of 0 to 1. */
const preferredThreshold = 0.3;

interface Index {
  /** The shortest paths come first. */
  readonly files: readonly FileName[];
  readonly byPath: ReadonlyMap<string, FileName>;
  readonly changed: readonly string[];
  /** The files nearest to the top of the folder, which an empty query lists. */
  readonly shallow: readonly string[];
}

/** Fuzzy search over the file names of the folder that was searched last. */
export class FileFinder {
  #cache: { key: string; index: Promise<Index>; usedAt: number } | undefined;
  #release: NodeJS.Timeout | undefined;

  /** The files in `preferred` come first, and then those that git reports as changed. */
  async find(folder: HostFolder, given: string, preferred: readonly string[]): Promise<string[]> {
    const index = await this.#indexOf(folder, given === '');
    const first = [...new Set([...preferred, ...index.changed])].flatMap(
      (path) => index.byPath.get(path) ?? [],
    );
    const query = folded(given.trim());
    if (query === '') {
      const paths = [...first.map(({ path }) => path), ...index.shallow];
      return [...new Set(paths)].slice(0, resultCount);
    }

    const bestOf = (files: readonly FileName[], threshold: number): FileName[] =>
      fuzzysort
        .go(query, candidatesFor(query, files), { key: 'folded', limit: resultCount, threshold })
        .map(({ obj }) => obj);
    const found = [
      ...bestOf(first.sort(shortestFirst), preferredThreshold),
      ...bestOf(index.files, 0),
    ];
    // A name that was typed in full beats everything else.
    const exact = found.filter((file) =>
      [0, file.nameAt].some((at) => file.folded.slice(at) === query),
    );
    return [...new Set([...exact, ...found].map(({ path }) => path))].slice(0, resultCount);
  }

  /** Only a search that has just begun waits for a new list. Later keystrokes are answered from the cache. */
  #indexOf(folder: HostFolder, isNewSearch: boolean): Promise<Index> {
    const key = `${folder.host.id}:${folder.cwd}`;
    const known = this.#cache?.key === key ? this.#cache : undefined;
    clearTimeout(this.#release);
    this.#release = setTimeout(() => {
      this.#cache = undefined;
      fuzzysort.cleanup();
    }, keptForMs).unref();
    if (known && !isNewSearch && Date.now() - known.usedAt < pauseMs) {
      known.usedAt = Math.max(known.usedAt, Date.now());
      return known.index;
    }

    const reading = readIndex(folder);
    const index = known && !isNewSearch ? known.index : reading;
    const cache = (this.#cache = { key, index, usedAt: Infinity });
    reading.then(
      () => Object.assign(cache, { index: reading, usedAt: Date.now() }),
      // A failure is not cached, so that the next keystroke tries again.
      () => this.#cache === cache && (this.#cache = undefined),
    );
    return index;
  }
}

async function readIndex(folder: HostFolder): Promise<Index> {
  const { paths, changed } = await listFiles(folder);
  const byPath = new Map<string, FileName>();
  const byLength: string[][] = [];
  const byDepth: string[][] = [];
  for (const path of paths) (byLength[path.length] ??= []).push(path);
  for (const path of byLength.flat()) {
    const atDepth = (byDepth[path.split('/').length] ??= []);
    if (atDepth.length < mostSorted) atDepth.push(path);
    byPath.set(path, fileNameOf(path));
    // Yield to the event loop now and then, so that indexing a large folder does not delay saving a draft.
    if (byPath.size % 10_000 === 0) await new Promise(setImmediate);
  }
  const shallow = byDepth.flatMap((atDepth) => atDepth.sort()).slice(0, resultCount);
  return { files: [...byPath.values()], byPath, changed, shallow };
}

function shortestFirst(a: FileName, b: FileName): number {
  return a.path.length - b.path.length;
}

import type { Place } from '../hosts/host';

const freshForMs = 5000;
const resultCount = 30;
const sliceSize = 5000;

interface Listing {
  readonly key: string;
  readonly files: Promise<string[]>;
  readonly takenAt: number;
}

/** Fuzzy search over a workspace's file names. It keeps one listing, for a burst of typing. */
export class FileFinder {
  #listing: Listing | undefined;
  #release: NodeJS.Timeout | undefined;

  async find(place: Place, query: string): Promise<string[]> {
    const [files, { default: fuzzysort }] = await Promise.all([
      this.#list(place),
      import('fuzzysort'),
    ]);
    if (query === '') return shallowest(files);

    // A cheap pass first, in slices, so that 100,000 names never stall the main process.
    const letters = [...query.toLowerCase()];
    const best: string[] = [];
    for (let start = 0; start < files.length; start += sliceSize) {
      const slice = files.slice(start, start + sliceSize).filter((f) => holdsInOrder(f, letters));
      const matches = fuzzysort.go(query, slice, { limit: resultCount, threshold: 0 });
      best.push(...matches.map(({ target }) => target));
      fuzzysort.cleanup();
      await new Promise(setImmediate);
    }
    return fuzzysort.go(query, best, { limit: resultCount, threshold: 0 }).map((m) => m.target);
  }

  #list({ host, cwd }: Place): Promise<string[]> {
    const key = `${host.id}:${cwd}`;
    if (this.#listing?.key !== key || Date.now() - this.#listing.takenAt > freshForMs) {
      const files = host.listFiles(cwd);
      this.#listing = { key, files, takenAt: Date.now() };
      // The caller hears of a failure. The next key tries again.
      files.catch(() => {
        if (this.#listing?.files === files) this.#listing = undefined;
      });
      clearTimeout(this.#release);
      this.#release = setTimeout(() => (this.#listing = undefined), freshForMs).unref();
    }
    return this.#listing.files;
  }
}

function holdsInOrder(file: string, letters: readonly string[]): boolean {
  const name = file.toLowerCase();
  let at = 0;
  return letters.every((letter) => (at = name.indexOf(letter, at) + 1) > 0);
}

function shallowest(files: readonly string[]): string[] {
  const byDepth = Map.groupBy(files, (file) => file.split(/[\\/]/).length);
  const first: string[] = [];
  for (const depth of [...byDepth.keys()].sort((a, b) => a - b)) {
    if (first.length >= resultCount) break;
    first.push(...(byDepth.get(depth) ?? []).sort().slice(0, resultCount - first.length));
  }
  return first;
}

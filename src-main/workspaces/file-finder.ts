import type { HostFolder } from '../hosts/host';

const freshForMs = 5000;
const resultCount = 30;
const rankedCount = 1000;
const sliceSize = 5000;

interface Listing {
  readonly key: string;
  readonly files: Promise<string[]>;
  readonly takenAt: number;
}

/** Fuzzy search over a workspace's file names. The latest listing is cached briefly while the user types. */
export class FileFinder {
  #listing: Listing | undefined;
  #release: NodeJS.Timeout | undefined;

  async find(folder: HostFolder, query: string): Promise<string[]> {
    const [files, { default: fuzzysort }] = await Promise.all([
      this.#list(folder),
      import('fuzzysort'),
    ]);
    if (query === '') {
      const shallow = await bestRanked(files, depthOf);
      return shallow
        .sort((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1))
        .slice(0, resultCount);
    }

    const likely = await bestRanked(files, closenessTo(query.toLowerCase()));
    const matches = fuzzysort.go(query, likely, { limit: resultCount, threshold: 0 });
    fuzzysort.cleanup();
    return matches.map(({ target }) => target);
  }

  #list({ host, cwd }: HostFolder): Promise<string[]> {
    const key = `${host.id}:${cwd}`;
    if (this.#listing?.key !== key || Date.now() - this.#listing.takenAt > freshForMs) {
      const files = host.disk.listFiles(cwd);
      this.#listing = { key, files, takenAt: Date.now() };
      // Don't cache a failure, so that the next keystroke tries again. The caller still gets the error.
      files.catch(() => {
        if (this.#listing?.files === files) this.#listing = undefined;
      });
      clearTimeout(this.#release);
      this.#release = setTimeout(() => (this.#listing = undefined), freshForMs).unref();
    }
    return this.#listing.files;
  }
}

/** Returns a small integer, where lower is better, or null to exclude the file. */
type Rank = (file: string) => number | null;

/** Fuzzy scoring is slow, so a cheap rank picks the candidates first. Yields regularly to the event loop. */
async function bestRanked(files: readonly string[], rankOf: Rank): Promise<string[]> {
  const byRank: string[][] = [];
  for (const [index, file] of files.entries()) {
    if (index % sliceSize === sliceSize - 1) await new Promise(setImmediate);
    const rank = rankOf(file);
    if (rank === null) continue;
    const alike = (byRank[rank] ??= []);
    if (alike.length < rankedCount) alike.push(file);
  }
  return byRank.flat().slice(0, rankedCount);
}

function depthOf(file: string): number {
  return file.match(/[\\/]/g)?.length ?? 0;
}

function closenessTo(query: string): Rank {
  const letters = [...query.replaceAll(' ', '')];
  return (file) => {
    const whole = file.toLowerCase();
    if (!containsInOrder(whole, letters, 0)) return null;
    const nameAt = Math.max(whole.lastIndexOf('/'), whole.lastIndexOf('\\')) + 1;
    const found = whole.lastIndexOf(query);
    const closeness =
      found >= nameAt ? 0 : found >= 0 ? 1 : containsInOrder(whole, letters, nameAt) ? 2 : 3;
    return closeness * 256 + Math.min(file.length, 255);
  };
}

function containsInOrder(text: string, letters: readonly string[], from: number): boolean {
  let at = from;
  return letters.every((letter) => (at = text.indexOf(letter, at) + 1) > 0);
}

// Fuzzy scoring is slow, so this picks the few files that are worth scoring. It runs on each
// keystroke, over every file in the folder.

const candidateCount = 200;

export interface FileName {
  readonly path: string;
  readonly folded: string;
  /** Where the name starts in `folded`. */
  readonly nameAt: number;
  /** The characters of the whole path, and those of the name, as `bitsOf` gives them. */
  readonly pathBits: number;
  readonly nameBits: number;
}

export function fileNameOf(path: string): FileName {
  const text = folded(path);
  const nameAt = text.lastIndexOf('/') + 1;
  return { path, folded: text, nameAt, pathBits: bitsOf(text, 0), nameBits: bitsOf(text, nameAt) };
}

/** Ignores case and accents. macOS may store “é” as two characters, where a keyboard types one. */
export function folded(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
}

/**
 * Returns the closest matches for a query that `folded` has normalized. Among equally close files,
 * the earlier files win.
 */
export function candidatesFor(query: string, files: readonly FileName[]): FileName[] {
  const letters = query.replaceAll(' ', '');
  const wanted = bitsOf(letters, 0);
  const wholeInName: FileName[] = [];
  const wholeInPath: FileName[] = [];
  const spreadInName: FileName[] = [];
  const spreadInPath: FileName[] = [];

  // Once closer matches have filled the list, the tests for looser matches are skipped.
  for (const file of files) {
    if ((file.pathBits & wanted) !== wanted) continue;
    const { folded: text, nameAt } = file;
    const mayBeInName = (file.nameBits & wanted) === wanted;
    let places = candidateCount;
    if (mayBeInName && text.includes(query, nameAt)) {
      if (wholeInName.push(file) === places) break;
      continue;
    }
    places -= wholeInName.length + wholeInPath.length;
    if (places <= 0) continue;
    if (text.includes(query)) {
      wholeInPath.push(file);
      continue;
    }
    places -= spreadInName.length;
    if (places <= 0) continue;
    if (mayBeInName && containsInOrder(text, letters, nameAt)) spreadInName.push(file);
    else if (places > spreadInPath.length && containsInOrder(text, letters, 0)) {
      spreadInPath.push(file);
    }
  }
  return [wholeInName, wholeInPath, spreadInName, spreadInPath].flat().slice(0, candidateCount);
}

/**
 * Sets a bit for each character. Characters share bits, so the result can rule a match out, but
 * never prove one.
 */
function bitsOf(text: string, from: number): number {
  let bits = 0;
  for (let at = from; at < text.length; at++) bits |= 1 << (text.charCodeAt(at) % 30);
  return bits;
}

function containsInOrder(text: string, letters: string, from: number): boolean {
  let at = from;
  for (let index = 0; index < letters.length; index++) {
    at = text.indexOf(letters.charAt(index), at) + 1;
    if (at === 0) return false;
  }
  return true;
}

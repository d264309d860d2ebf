const mostCharacters = 40;
const mostWords = 6;

/** Turns the first words of a text, in any writing system, into a part of a branch name. */
export function slugOf(text: string): string {
  const words =
    text
      .normalize('NFC')
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const lengthOf = (count: number): number => [...words.slice(0, count).join('-')].length;
  let count = Math.min(words.length, mostWords);
  while (count > 1 && lengthOf(count) > mostCharacters) count--;
  return [...words.slice(0, count).join('-')].slice(0, mostCharacters).join('') || 'session';
}

/**
 * Returns the wanted branch name, with a number appended if it is taken. Git stores branches as files, so a
 * name also clashes with one that differs only in case, and `a` clashes with `a/b`.
 */
export function freeName(wanted: string, taken: readonly string[]): string {
  const names = taken.map((name) => name.normalize('NFC').toLowerCase());
  const isBlocked = names.some((name) => wanted.toLowerCase().startsWith(`${name}/`));
  const stem = isBlocked ? wanted.replaceAll('/', '-') : wanted;
  const isTaken = (candidate: string): boolean =>
    names.some((name) => `${name}/`.startsWith(`${candidate.toLowerCase()}/`));
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}

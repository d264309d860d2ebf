const mostCharacters = 40;
const mostWords = 6;

/** A text's first words, in whichever script, as a part of a branch's name. */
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
 * The wanted name, or the first like it that is free. Git keeps branches as files, so a name is also
 * taken by one in other letter case, and by one that would be a folder on its way or lie inside it.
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

/** Quotes one word for a POSIX shell. A word that needs no quotes is left bare, for readability. */
export function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return `'${word.split("'").join(String.raw`'\''`)}'`;
}

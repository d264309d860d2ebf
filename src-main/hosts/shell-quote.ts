/** One word for a POSIX shell. A word that needs no quotes stays bare, for people to read. */
export function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return `'${word.split("'").join(String.raw`'\''`)}'`;
}

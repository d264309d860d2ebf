/** Splits `name:42`, or a compiler's `name:42:7`, into the name and the line. */
export function parseFileQuery(typed: string): { name: string; line?: number } {
  const [, name = '', line] = /^(.*?)(?::(\d{0,9})(?::\d*){0,2})?$/s.exec(typed.trim()) ?? [];
  return { name, line: Number(line) || undefined };
}

export interface Trigger {
  readonly kind: 'file' | 'command';
  /** The index of the `@` or `/`. */
  readonly start: number;
  readonly query: string;
}

const longestQuery = 200;

/**
 * `@` counts only at the start of a word, and after `@"` the name may have spaces. `/` counts only as the
 * first word, with no second slash.
 */
export function triggerAt(text: string, caret: number): Trigger | null {
  const from = Math.max(0, caret - longestQuery);
  const before = text.slice(from, caret);
  const word = (/(?<!\S)@"[^"\n]*$/.exec(before) ?? /\S*$/.exec(before))?.[0] ?? '';
  const start = caret - word.length;
  if (start > 0 && !/\s/.test(text.charAt(start - 1))) return null;

  if (/^@(?!".*")/.test(word)) return { kind: 'file', start, query: word.replace(/^@"?/, '') };
  if (start === 0 && /^\/[\w:-]*$/.test(word)) {
    return { kind: 'command', start, query: word.slice(1) };
  }
  return null;
}

export function completionText(kind: Trigger['kind'], value: string): string {
  if (kind === 'command') return `/${value} `;
  return /[\s"]/.test(value) ? `@${JSON.stringify(value)} ` : `@${value} `;
}

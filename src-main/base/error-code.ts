/** Returns the code of a system or SQLite error, such as ENOENT, or '' if there is none. */
export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

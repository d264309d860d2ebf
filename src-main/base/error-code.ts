/** The code of an error from the system or from SQLite, such as ENOENT. Empty for any other. */
export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export const composerId = 'message';

/** Call this when the focused element is about to disappear. */
export function focusComposer(): void {
  document.getElementById(composerId)?.focus();
}

export const composerId = 'message';

/** The Composer is where the focus goes when whatever had it is about to disappear. */
export function focusComposer(): void {
  document.getElementById(composerId)?.focus();
}

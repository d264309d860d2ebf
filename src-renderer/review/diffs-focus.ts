export const diffsId = 'diffs';

export function focusDiffs(): void {
  document.getElementById(diffsId)?.focus({ preventScroll: true });
}

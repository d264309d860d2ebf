/**
 * Moves the focus to the waiting card's first control that is not an answer, or else to the card itself.
 * It never goes to a button, so that a stray Enter cannot approve anything. Returns false if no card waits.
 */
export function focusWaitingCard(): boolean {
  const card = document.querySelector<HTMLElement>('[data-waiting-card]');
  (card?.querySelector<HTMLElement>('[data-card-text], input:enabled') ?? card)?.focus();
  return card !== null;
}

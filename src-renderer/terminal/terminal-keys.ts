import { isTerminalToggle } from '#contract/shortcuts';
import { isMac } from '../ui/keys';

export function isInTerminal(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest('[data-terminal]') !== null;
}

/**
 * True for the few keys that Holdfast handles while a terminal has the focus. All other keys go to
 * the program.
 */
export function isKeptFromProgram(event: KeyboardEvent): boolean {
  const { ctrlKey, shiftKey, altKey, metaKey, key, code } = event;
  if (isMac && metaKey) return true;
  if (!ctrlKey || altKey) return false;
  // Ctrl+_ and Ctrl+^ need Shift too, so only letters count.
  const isLetter = /^\p{L}$/u.test(key) || (key.length > 1 && code.startsWith('Key'));
  return key === 'Tab' || isTerminalToggle(event) || (shiftKey && isLetter);
}

const namedKeyCodes = new Map([
  ['Tab', '\t'],
  ['Escape', '\x1b'],
  ['ArrowUp', '\x1b[A'],
  ['ArrowDown', '\x1b[B'],
]);

/** What a terminal sends for the common keys that type nothing in a text field. */
export function controlCodeOf(event: KeyboardEvent): string | undefined {
  const { key, ctrlKey, altKey, isComposing } = event;
  if (isComposing || altKey || isKeptFromProgram(event)) return undefined;
  const isControlLetter = ctrlKey && /^[a-z]$/i.test(key);
  return isControlLetter ? String.fromCharCode(key.charCodeAt(0) % 32) : namedKeyCodes.get(key);
}

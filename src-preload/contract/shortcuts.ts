// Reads shortcuts from key presses. Main needs this too, for keys that are pressed in a previewed page.
import { commandIds, commands, type CommandId } from './commands';

export interface KeyPress {
  readonly key: string;
  readonly code: string;
  readonly ctrlKey: boolean;
  readonly metaKey: boolean;
  readonly shiftKey: boolean;
  readonly altKey: boolean;
}

export const answerKeys = { allow_once: 'Shift+Y', reject_once: 'Shift+X' } as const;

/** Returns the keys pressed with Ctrl, or with Cmd on macOS, such as `Shift+N`. Null without that key. */
export function shortcutOf(press: KeyPress, isMac: boolean): string | null {
  if (!(isMac ? press.metaKey : press.ctrlKey) || press.altKey) return null;
  // On a layout without Latin letters, use the key's physical position.
  const letter = /^[ -~]$/.test(press.key)
    ? press.key.toUpperCase()
    : press.code.replace('Key', '');
  // Many layouts need Shift to type a sign at all: `/` is Shift+7 in German, and Shift+: in French.
  const isShifted = press.shiftKey && /^[A-Z]/.test(letter);
  return (isShifted ? 'Shift+' : '') + letter;
}

export function commandOf(press: KeyPress, isMac: boolean): CommandId | undefined {
  const keys = shortcutOf(press, isMac);
  return keys ? commandIds.find((id) => commands[id].keys === keys) : undefined;
}

/** Returns 1 to 9 for Ctrl with that digit's key. On a French layout, that key types a digit only with Shift. */
export function sessionNumberOf(press: KeyPress, isMac: boolean): number | null {
  const keys = shortcutOf(press, isMac);
  // The French 6 key types a minus, which zooms out.
  if (keys === null || keys === '-') return null;
  const digit = /^[1-9]$/.exec(press.shiftKey ? keys : press.code.replace(/^(Digit|Numpad)/, ''));
  return digit && Number(digit[0]);
}

/** Ctrl+` on every system. On some layouts that key types something else, or is a dead key. */
export function isTerminalToggle({ ctrlKey, altKey, key, code }: KeyPress): boolean {
  return ctrlKey && !altKey && (key === '`' || code === 'Backquote');
}

/** True for the keys that Holdfast acts on wherever the focus is. */
export function isAppShortcut(press: KeyPress, isMac: boolean): boolean {
  const keys = shortcutOf(press, isMac);
  return (
    commandOf(press, isMac) !== undefined ||
    Object.values(answerKeys).some((answer) => answer === keys) ||
    sessionNumberOf(press, isMac) !== null ||
    isTerminalToggle(press) ||
    (press.ctrlKey && press.key === 'Tab')
  );
}

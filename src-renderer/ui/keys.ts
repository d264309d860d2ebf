export const isMac = /^Mac/.test(navigator.platform);

export const altEnter = isMac ? '⌥Enter' : 'Alt+Enter';

export function hasModifier(event: { ctrlKey: boolean; metaKey: boolean }): boolean {
  return isMac ? event.metaKey : event.ctrlKey;
}

/** Formats a shortcut with Ctrl, or with ⌘ on macOS. */
export function withModifier(keys: string): string {
  if (keys.startsWith('Ctrl+')) return keys;
  return isMac ? `⌘${keys.replace('Shift+', '⇧')}` : `Ctrl+${keys}`;
}

/** In a terminal, Ctrl with a letter belongs to the program, so Holdfast's shortcuts add Shift. */
export function terminalShortcut(letter: string): string {
  return withModifier(isMac ? letter : `Shift+${letter}`);
}

/** Some input methods end composition before the final key arrives. That key has code 229. */
export function belongsToIme(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** Returns the keys pressed with Ctrl or Cmd, such as `Shift+N`, or null without that modifier. */
export function shortcutOf(event: KeyboardEvent): string | null {
  if (!hasModifier(event) || event.altKey) return null;
  // On a layout without Latin letters, use the key's physical position.
  const letter = /^[ -~]$/.test(event.key)
    ? event.key.toUpperCase()
    : event.code.replace('Key', '');
  // Many layouts need Shift to type a sign at all: `/` is Shift+7 in German, and Shift+: in French.
  const isShifted = event.shiftKey && /^[A-Z]/.test(letter);
  return (isShifted ? 'Shift+' : '') + letter;
}

export const answerKeys = { allow_once: 'Shift+Y', reject_once: 'Shift+X' } as const;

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

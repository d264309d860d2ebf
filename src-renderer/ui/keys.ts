export const isMac = /^Mac/.test(navigator.platform);

export const altEnter = isMac ? '⌥Enter' : 'Alt+Enter';

export function hasModifier(event: { ctrlKey: boolean; metaKey: boolean }): boolean {
  return isMac ? event.metaKey : event.ctrlKey;
}

/** Keys as this platform writes them, with its Ctrl or Cmd. */
export function withModifier(keys: string): string {
  return isMac ? `⌘${keys.replace('Shift+', '⇧')}` : `Ctrl+${keys}`;
}

/** Some input methods end the composition before the key that ended it arrives, marked as 229. */
export function belongsToIme(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** The keys that go with Ctrl or Cmd in a shortcut, such as `Shift+N`. Null without that modifier. */
export function shortcutOf(event: KeyboardEvent): string | null {
  if (!hasModifier(event) || event.altKey) return null;
  // On a layout without Latin letters, a shortcut goes by the key's place.
  const letter = /^[ -~]$/.test(event.key)
    ? event.key.toUpperCase()
    : event.code.replace('Key', '');
  // Many layouts need Shift to type a sign at all: `/` is Shift+7 in German, and Shift+: in French.
  const isShifted = event.shiftKey && /^[A-Z]/.test(letter);
  return (isShifted ? 'Shift+' : '') + letter;
}

export const answerKeys = { allow_once: 'Shift+Y', reject_once: 'Shift+X' } as const;

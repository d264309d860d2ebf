const isMac = /^Mac/.test(navigator.platform);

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

import {
  clipboard,
  Menu,
  type ContextMenuParams,
  type MenuItemConstructorOptions as Item,
  type WebContents,
} from 'electron';

export function showContextMenu(contents: WebContents, target: ContextMenuParams): void {
  const { editFlags: can, misspelledWord, dictionarySuggestions, isEditable, linkURL } = target;

  const spelling: Item[] = [
    ...dictionarySuggestions.map((word) => ({
      label: word,
      click: () => contents.replaceMisspelling(word),
    })),
    {
      label: 'Add to dictionary',
      click: () => contents.session.addWordToSpellCheckerDictionary(misspelledWord),
    },
    { type: 'separator' },
  ];
  const editing: Item[] = [
    { role: 'undo', enabled: can.canUndo },
    { role: 'redo', enabled: can.canRedo },
    { type: 'separator' },
    { role: 'cut', enabled: can.canCut },
    { role: 'copy', enabled: can.canCopy },
    { role: 'paste', label: '&Paste' },
    { role: 'selectAll' },
  ];
  const copyLink: Item = { label: 'Copy link', click: () => void clipboard.writeText(linkURL) };

  const items: Item[] = [
    ...(misspelledWord ? spelling : []),
    ...(isEditable ? editing : []),
    ...(!isEditable && can.canCopy ? [{ role: 'copy' } as const] : []),
    ...(isExternalLink(linkURL) ? [copyLink] : []),
  ];
  if (items.length > 0) Menu.buildFromTemplate(items).popup();
}

export function isExternalLink(url: string): boolean {
  return ['http:', 'https:', 'mailto:'].includes(URL.parse(url)?.protocol ?? '');
}

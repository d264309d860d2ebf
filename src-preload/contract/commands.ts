/** The actions that both the application menu and the page's keys start, with Ctrl or Cmd. */
export const shortcuts = {
  'new-session': { label: 'New session', keys: 'N' },
  'new-window': { label: 'New window', keys: 'Shift+N' },
  'open-project': { label: 'Open project…', keys: 'O' },
  palette: { label: 'Command palette', keys: 'K' },
  settings: { label: 'Settings', keys: ',' },
} as const;

export type CommandId = keyof typeof shortcuts;

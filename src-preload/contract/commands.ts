/**
 * The actions that the application menu, the palette and the page's keys all start. `keys` go with Ctrl, or
 * with Cmd on macOS, unless they name Ctrl themselves.
 */
export const commands = {
  'new-session': { label: 'New session', keys: 'N' },
  'new-window': { label: 'New window', keys: 'Shift+N' },
  'open-project': { label: 'Open project…', keys: 'O' },
  import: { label: 'Import sessions…', keys: null },
  'bring-in': { label: 'Bring in an agent’s own session…', keys: null },
  'open-file': { label: 'Open file…', keys: 'P' },
  'save-file': { label: 'Save the file', keys: 'S' },
  palette: { label: 'Command palette', keys: 'K' },
  find: { label: 'Find in this session', keys: 'F' },
  search: { label: 'Search all sessions', keys: 'Shift+F' },
  changes: { label: 'Show or hide Changes', keys: 'D' },
  files: { label: 'Show or hide Files', keys: 'Shift+E' },
  preview: { label: 'Show or hide Preview', keys: 'Shift+B' },
  terminal: { label: 'Show or hide the terminal', keys: 'Ctrl+`' },
  check: { label: 'Run check', keys: null },
  plan: { label: 'Turn Plan on or off', keys: 'Shift+P' },
  model: { label: 'Choose the model…', keys: 'Shift+O' },
  permissions: { label: 'Choose the permissions…', keys: 'Shift+L' },
  'waiting-card': { label: 'Go to the waiting request', keys: 'Shift+J' },
  'reject-with-reason': { label: 'Reject with a reason', keys: 'Shift+R' },
  sidebar: { label: 'Show or hide the sidebar', keys: 'B' },
  'next-needed': { label: 'Next session that needs you', keys: 'J' },
  back: { label: 'Go back', keys: '[' },
  forward: { label: 'Go forward', keys: ']' },
  settings: { label: 'Settings', keys: ',' },
  shortcuts: { label: 'Keyboard shortcuts', keys: '/' },
  logs: { label: 'Open logs', keys: null },
} as const;

export type CommandId = keyof typeof commands;

export const commandIds = Object.keys(commands) as CommandId[];

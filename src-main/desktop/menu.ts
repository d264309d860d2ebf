import { BrowserWindow, Menu, type MenuItemConstructorOptions as Item } from 'electron';
import { commands, type CommandId } from '#contract/commands';
import type { Windows } from './windows';

const zoomStep = 0.5;

/** Electron's zoom roles act on whatever has the focus. In a previewed page they would undo its chosen width. */
function zoom(label: string, key: string, change: (level: number) => number): Item {
  return {
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click(_, window) {
      if (!(window instanceof BrowserWindow)) return;
      window.webContents.setZoomLevel(change(window.webContents.getZoomLevel()));
    },
  };
}

export function installMenu(windows: Windows): void {
  const isMac = process.platform === 'darwin';
  const separator: Item = { type: 'separator' };
  const command = (id: CommandId): Item => ({
    label: commands[id].label,
    accelerator: commands[id].keys?.replace(/^(?!Ctrl\+)/, 'CmdOrCtrl+'),
    click: () => windows.sendToFront({ type: 'command', command: id }),
  });

  const appMenu: Item = {
    role: 'appMenu',
    submenu: [
      { role: 'about' } as const,
      separator,
      command('settings'),
      separator,
      ...(['services', 'hide', 'hideOthers', 'quit'] as const).map((role) => ({ role })),
    ],
  };
  const file: Item[] = [
    command('new-session'),
    command('new-window'),
    command('open-project'),
    command('open-file'),
    command('save-file'),
    separator,
    command('import'),
    command('bring-in'),
    separator,
    ...(isMac ? [] : [command('settings'), separator]),
    { role: 'close' },
    ...(isMac ? [] : [{ role: 'quit' } as const]),
  ];
  const view: Item[] = [
    command('palette'),
    command('find'),
    command('search'),
    command('changes'),
    command('files'),
    command('preview'),
    command('terminal'),
    command('sidebar'),
    separator,
    command('next-needed'),
    command('back'),
    command('forward'),
    separator,
    zoom('Zoom In', '=', (level) => level + zoomStep),
    // On macOS this shortcut works only if a menu item declares it.
    ...(isMac
      ? [{ role: 'pasteAndMatchStyle', accelerator: 'Cmd+Shift+V', visible: false } as const]
      : []),
    zoom('Zoom Out', '-', (level) => level - zoomStep),
    zoom('Actual Size', '0', () => 0),
    { role: 'togglefullscreen' },
  ];

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [appMenu] : []),
      { label: '&File', submenu: file },
      { role: 'editMenu' },
      { label: '&View', submenu: view },
      ...(isMac ? [{ role: 'windowMenu' } as const] : []),
      { role: 'help', label: '&Help', submenu: [command('shortcuts'), command('logs')] },
    ]),
  );
}

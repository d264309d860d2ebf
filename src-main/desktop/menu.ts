import { Menu, type MenuItemConstructorOptions as Item } from 'electron';
import { commands, type CommandId } from '#contract/commands';
import type { Windows } from './windows';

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
    command('terminal'),
    command('sidebar'),
    separator,
    command('next-needed'),
    command('back'),
    command('forward'),
    separator,
    { role: 'zoomIn', accelerator: 'CmdOrCtrl+=' },
    // On macOS this shortcut works only if a menu item declares it.
    ...(isMac
      ? [{ role: 'pasteAndMatchStyle', accelerator: 'Cmd+Shift+V', visible: false } as const]
      : []),
    ...(['zoomOut', 'resetZoom', 'togglefullscreen'] as const).map((role) => ({ role })),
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

import path from 'node:path';
import { BrowserWindow, nativeTheme, screen, shell } from 'electron';
import type { Log } from '../base/log';
import { fitInto, type Bounds } from '../settings/layout';
import { isExternalLink, showContextMenu } from './context-menu';
import { outFolder, pageUrl } from './protocol';

const firstSize = { width: 1280, height: 820 };
const cascade = 28;

/** Offsets a new window from the last position, so that it does not exactly cover an open window. */
export function cascaded(last: Bounds): Bounds {
  const offset = cascade * BrowserWindow.getAllWindows().length;
  return { ...last, x: last.x + offset, y: last.y + offset };
}

export function boundsOf(window: BrowserWindow): Bounds {
  return { ...window.getNormalBounds(), maximized: window.isMaximized() };
}

export function createWindow(wanted: Bounds | null, log: Log): BrowserWindow {
  const window = new BrowserWindow({
    ...(wanted ? fitInto(screen.getDisplayMatching(wanted).workArea, wanted) : firstSize),
    minWidth: 560,
    minHeight: 420,
    title: 'Holdfast',
    icon: path.join(outFolder, '..', 'resources', 'icons', '64x64.png'),
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181b' : '#ffffff',
    webPreferences: {
      preload: path.join(outFolder, 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
    },
  });
  if (wanted?.maximized) window.maximize();

  const contents = window.webContents;
  contents.on('will-navigate', (event) => {
    if (event.url !== pageUrl()) event.preventDefault();
  });
  contents.setWindowOpenHandler(({ url }) => {
    if (isExternalLink(url)) {
      shell.openExternal(url).catch((error: unknown) => log('Could not open a link', error));
    }
    return { action: 'deny' };
  });
  contents.on('context-menu', (_, target) => showContextMenu(contents, target));

  window.loadURL(pageUrl()).catch((error: unknown) => log('The page did not load', error));
  return window;
}

import path from 'node:path';
import { BrowserWindow, nativeTheme, screen, shell } from 'electron';
import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import { fitInto, loadLayout, saveLayout } from '../settings/layout';
import { isExternalLink, showContextMenu } from './context-menu';
import { outFolder, pageUrl } from './protocol';

const firstSize = { width: 1280, height: 820 };
const cascade = 28;
const boundsDelayMs = 250;

/** A window that can show the app's page and nothing else, where the last one was. */
export function createWindow(database: Database, log: Log): BrowserWindow {
  const saved = loadLayout(database, 'bounds');
  const offset = cascade * BrowserWindow.getAllWindows().length;
  const wanted = saved && { ...saved, x: saved.x + offset, y: saved.y + offset };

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
  if (saved?.maximized) window.maximize();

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

  const remember = (): void => {
    if (window.isDestroyed() || !database.connection.open) return;
    try {
      saveLayout(database, 'bounds', {
        ...window.getNormalBounds(),
        maximized: window.isMaximized(),
      });
    } catch (error) {
      log('Could not save the window’s place', error);
    }
  };
  const rememberSoon = coalesced(boundsDelayMs, remember);
  window.on('resize', rememberSoon).on('move', rememberSoon).on('close', remember);

  window.loadURL(pageUrl()).catch((error: unknown) => log('The page did not load', error));
  return window;
}

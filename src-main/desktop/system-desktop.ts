import fs from 'node:fs/promises';
import path from 'node:path';
import { app, dialog, shell, type OpenDialogOptions } from 'electron';
import { Refused } from '#contract/reply';
import type { Desktop } from '../api/desktop';
import { frontWindow } from './dialogs';
import { logFolder } from './log-file';
import type { QuitBarrier } from './quit-barrier';
import type { Windows } from './windows';

/** File types that no system executes when asked to open them. */
const neverExecuted =
  /\.(txt|md|rst|log|csv|jsonc?|ya?ml|toml|ini|lock|sql|s?css|tsx?|mts|jsx|vue|svelte|[ch](pp)?|cc|cs|go|rs|java|kt|swift|png|jpe?g|gif|webp)$/i;

/** Outside Windows, opening one of these scripts runs it only if it has the executable bit. */
const script = /\.([cm]?js|rb|php|lua)$/i;

export function systemDesktop(windows: Windows, barrier: QuitBarrier, dataFolder: string): Desktop {
  /** From Electron 43 on, a dialog that is given no folder opens in Downloads. */
  let lastFolder = app.getPath('home');

  async function choose(options: OpenDialogOptions): Promise<string[]> {
    const parent = frontWindow();
    const chosen =
      parent && (await dialog.showOpenDialog(parent, { ...options, defaultPath: lastFolder }));
    const files = chosen?.filePaths ?? [];
    if (files[0]) lastFolder = path.dirname(files[0]);
    return files;
  }

  async function openPath(target: string): Promise<void> {
    const problem = await shell.openPath(target);
    if (problem) throw new Refused('unavailable', `${target} could not be opened. ${problem}`);
  }

  return {
    openWindow: (draftId) => windows.open({ draftId }),
    rememberWindows: () => windows.remember(),
    openPath,
    openInBrowser: (address) => shell.openExternal(address),
    usesScreenReader: () => app.accessibilitySupportEnabled,
    reportFlush: (client, report) => barrier.report(client, report),

    async chooseFolder() {
      const properties: OpenDialogOptions['properties'] = ['openDirectory', 'createDirectory'];
      return (await choose({ title: 'Open project', properties }))[0] ?? null;
    },
    chooseSessionFiles: () =>
      choose({
        title: 'Import sessions',
        properties: ['openFile', 'multiSelections'],
        filters: [
          { name: 'Session files', extensions: ['jsonl'] },
          { name: 'All files', extensions: ['*'] },
        ],
      }),
    async chooseNewFile(name) {
      const defaultPath = path.resolve(lastFolder, name);
      const parent = frontWindow();
      const chosen =
        parent && (await dialog.showSaveDialog(parent, { title: 'Export', defaultPath }));
      return chosen && !chosen.canceled ? chosen.filePath : null;
    },

    async openWithoutRunning(target) {
      const real = await fs.realpath(target);
      const stat = await fs.stat(real);
      const name = path.basename(real);
      const isText =
        neverExecuted.test(name) || (process.platform !== 'win32' && script.test(name));
      if (isText && stat.isFile() && !(stat.mode & 0o111)) await openPath(real);
      else shell.showItemInFolder(real);
    },
    async openLogs() {
      await fs.mkdir(logFolder(dataFolder), { recursive: true });
      await openPath(logFolder(dataFolder));
    },
  };
}

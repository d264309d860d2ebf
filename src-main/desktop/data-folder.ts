import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { app } from 'electron';
import { messageOf } from '#contract/reply';
import { showMessage } from './dialogs';
import type { Invocation } from './invocation';
import { exitWith } from './launch';

/** Returns null if the folder cannot be used. If another Holdfast owns it, that one gets our arguments. */
export function claimDataFolder({ dataFolder, location, importPath }: Invocation): string | null {
  const named = dataFolder ?? app.getPath('userData');
  try {
    fs.mkdirSync(named, { recursive: true, mode: 0o700 });
  } catch (error) {
    return exitWith(1, `The data folder ${named} cannot be used: ${messageOf(error)}`);
  }

  const folder = fs.realpathSync(named);
  app.setPath('userData', folder);
  app.setPath('sessionData', path.join(folder, 'chromium'));
  const machine = otherMachineUsing(folder);
  if (machine) return refuseShared(folder, machine, importPath === null);
  if (app.requestSingleInstanceLock({ location, isImport: importPath !== null })) return folder;
  // The lock is a file in the data folder, so locking also fails if the folder is read-only.
  if (!isWritable(folder)) return refuse(folder, importPath === null);
  const advice = 'Holdfast is running on this data folder. Use File > Import sessions in its menu.';
  return importPath === null ? exitWith(0) : exitWith(2, advice);
}

const lockIn = (folder: string): string => path.join(folder, 'SingletonLock');

/**
 * Chromium's lock is a symlink to HOST-PID. Electron 45 takes over a lock that another machine holds, and
 * both machines would then write to the same database.
 */
function otherMachineUsing(folder: string): string | null {
  if (!fs.lstatSync(lockIn(folder), { throwIfNoEntry: false })?.isSymbolicLink()) return null;
  const machine = fs.readlinkSync(lockIn(folder)).replace(/-\d+$/, '');
  return machine === os.hostname() ? null : machine;
}

/** Only the user can know whether the other machine has crashed, or is this machine under an old name. */
function refuseShared(folder: string, machine: string, showsDialog: boolean): null {
  const message = `Holdfast may be running on ${machine}, with the same data folder.`;
  const detail = `Using ${folder} from two machines at once would damage your data. Quit Holdfast on ${machine} first. If it is not running there, it is safe to continue.`;
  if (!showsDialog) return exitWith(1, `${message} If it is not, delete ${lockIn(folder)}.`);
  console.error(message);
  void app.whenReady().then(async () => {
    const buttons = ['Quit', 'It is not running there'];
    const response = await showMessage({ type: 'warning', message, detail, buttons, cancelId: 0 });
    if (response === 0) return exitWith(1);
    fs.rmSync(lockIn(folder), { force: true });
    app.relaunch();
    return exitWith(0);
  });
  return null;
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function refuse(folder: string, showsDialog: boolean): null {
  const message = `Holdfast cannot open its data in ${folder}.`;
  const detail = 'The data folder is read-only.';
  if (!showsDialog) return exitWith(1, `${message} ${detail}`);
  console.error(`${message} ${detail}`);
  void app
    .whenReady()
    .then(() => showMessage({ type: 'error', message, detail, buttons: ['Quit'] }))
    .finally(() => exitWith(1));
  return null;
}

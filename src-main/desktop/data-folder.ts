import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { app } from 'electron';
import { messageOf } from '#contract/reply';
import { showMessage } from './dialogs';
import type { Invocation } from './invocation';
import { exitWith } from './launch';

/** Null if another process owns the data folder. That one has been handed the arguments. */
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
  // The lock is a file in the folder, so it also fails where nothing can be written.
  if (!isWritable(folder)) return refuse(folder, importPath === null);
  const advice = 'Holdfast is running on this data folder. Use File > Import sessions in its menu.';
  return importPath === null ? exitWith(0) : exitWith(2, advice);
}

const lockIn = (folder: string): string => path.join(folder, 'SingletonLock');

/** Chromium's lock is a link to HOST-PID. Electron takes it from another machine, and both would write one log. */
function otherMachineUsing(folder: string): string | null {
  if (!fs.lstatSync(lockIn(folder), { throwIfNoEntry: false })?.isSymbolicLink()) return null;
  const machine = fs.readlinkSync(lockIn(folder)).replace(/-\d+$/, '');
  return machine === os.hostname() ? null : machine;
}

/** Only the user knows whether that machine has crashed, or is this one under an earlier name. */
function refuseShared(folder: string, machine: string, showsDialog: boolean): null {
  const message = `Holdfast may be running on ${machine}, with the same data folder.`;
  const detail = `Two machines would damage the data in ${folder}. Quit it there first. If it is not running there, it is safe to go on.`;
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

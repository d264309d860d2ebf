import { app } from 'electron';
import { describeError } from '../database/storage-failure';
import { showMessage } from './dialogs';
import { exitWith } from './launch';

/** Opens the user's data. If that cannot be done it says why, changes nothing, and exits. */
export async function openOrExplain<Opened>(
  dataFolder: string,
  open: () => Opened,
): Promise<Opened | null> {
  try {
    return open();
  } catch (error) {
    const message = `Holdfast cannot open its data in ${dataFolder}.`;
    const detail = describeError(error);
    console.error(`${message} ${detail}`);
    await app.whenReady();
    await showMessage({ type: 'error', message, detail, buttons: ['Quit'] });
    return exitWith(1);
  }
}

import { app } from 'electron';
import { newestIntactBackup, replaceDamaged } from '../database/damage';
import { needsLongUpgrade, isDamage } from '../database/open';
import { describeError } from '../database/storage-failure';
import { showMessage } from './dialogs';
import { exitWith } from './launch';

export async function openOrExplain<Opened>(
  dataFolder: string,
  open: () => Opened,
): Promise<Opened | null> {
  const message = `Holdfast cannot open its data in ${dataFolder}.`;
  const explain = async (error: unknown): Promise<null> => {
    await showMessage({ type: 'error', message, detail: describeError(error), buttons: ['Quit'] });
    return exitWith(1);
  };

  try {
    if (needsLongUpgrade(dataFolder)) {
      await (await import('./upgrade-window')).upgradeWithProgress(dataFolder);
    }
    return open();
  } catch (error) {
    console.error(`${message} ${describeError(error)}`);
    await app.whenReady();
    if (!isDamage(error)) return explain(error);
  }
  try {
    return (await offerRecovery(dataFolder)) ? await openOrExplain(dataFolder, open) : exitWith(1);
  } catch (error) {
    return explain(error);
  }
}

async function offerRecovery(dataFolder: string): Promise<boolean> {
  const backup = newestIntactBackup(dataFolder);
  const buttons = [...(backup ? ['Restore the backup'] : []), 'Start empty', 'Quit'];
  const offer = backup
    ? `The newest backup is from ${new Date(backup.madeAt).toLocaleString()}.`
    : 'There is no backup yet.';
  const chosen = await showMessage({
    type: 'error',
    message: 'Holdfast’s database is damaged.',
    detail: `${offer} Whatever you choose, the damaged file is kept in ${dataFolder}.`,
    buttons,
    defaultId: backup ? 0 : buttons.length - 1,
    cancelId: buttons.length - 1,
  });
  if (buttons[chosen] === 'Quit') return false;
  const aside = replaceDamaged(dataFolder, buttons[chosen] === 'Start empty' ? undefined : backup);
  console.error(`The damaged database is kept as ${aside}.`);
  return true;
}

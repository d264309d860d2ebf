import { once } from 'node:events';
import { app, BrowserWindow } from 'electron';
import startWorker from '../database/upgrade-worker?nodeWorker';

/** The app's own page needs the database, so the upgrade shows this static page instead. */
const page = `<!doctype html>
  <html lang="en" style="color-scheme: light dark">
  <meta charset="utf-8"><title>Holdfast</title>
  <body style="margin: 24px; font: 14px/22px system-ui, sans-serif">
    <p role="status"><b>Upgrading your sessions…</b><br>
      This happens once, after a backup. If it is interrupted, nothing is lost.</p>
    <progress aria-label="Upgrade" style="width: 100%"></progress>`;

export async function upgradeWithProgress(dataFolder: string): Promise<void> {
  await app.whenReady();
  const window = new BrowserWindow({
    width: 440,
    height: 170,
    useContentSize: true,
    resizable: false,
    webPreferences: { sandbox: true, javascript: false },
  });
  // Electron does not quit when its last window closes as long as this event has a listener.
  const closed = once(app, 'window-all-closed');
  try {
    await window.loadURL(`data:text/html,${encodeURIComponent(page)}`);
    await once(startWorker({ workerData: dataFolder }), 'exit');
  } finally {
    if (!window.isDestroyed()) window.destroy();
    await closed;
  }
}

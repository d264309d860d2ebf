import { app, powerMonitor } from 'electron';
import { z } from 'zod';
import type { Log } from '../base/log';
import { onOpenFile } from './open-file-event';
import type { QuitBarrier } from './quit-barrier';
import type { Windows } from './windows';

const handedOver = z.object({ location: z.string().nullable(), isImport: z.boolean() });

/** Sends every way of quitting through the barrier, and takes in later launches. */
export function governLifecycle(windows: Windows, barrier: QuitBarrier, log: Log): void {
  const quit = (force: boolean): void => {
    barrier.quit({ force }).then(
      (hasQuit) => hasQuit && app.exit(0),
      (error: unknown) => {
        log('The shutdown failed', error);
        app.exit(1);
      },
    );
  };

  app.on('before-quit', (event) => {
    event.preventDefault();
    quit(false);
  });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => quit(true));
  // The system waits only for an app that asks it to. Electron's types leave this event's argument out.
  const delayEnd = (event?: { preventDefault(): void }): void => {
    event?.preventDefault();
    quit(true);
  };
  powerMonitor.on('shutdown', delayEnd);
  app.on('browser-window-created', (_event, window) => window.on('query-session-end', delayEnd));

  app.on('window-all-closed', () => process.platform === 'darwin' || app.quit());
  app.on('activate', () => windows.show(null));
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    const { location = null, isImport = false } = handedOver.safeParse(data).data ?? {};
    if (!isImport) void windows.openLocation(location);
  });
  onOpenFile((location) => void windows.openLocation(location));

  // Electron's own answer is a modal box that halts the main process, and every running turn with it.
  process.on('uncaughtException', (error) => log('An error went unhandled', error));
  process.on('unhandledRejection', (error) => log('A rejection went unhandled', error));
}

import { app, powerMonitor } from 'electron';
import { z } from 'zod';
import type { Log } from '../base/log';
import { onOpenFile } from './open-file-event';
import type { QuitBarrier } from './quit-barrier';
import type { Windows } from './windows';

const handedOver = z.object({ location: z.string().nullable(), isImport: z.boolean() });

export function handleAppEvents(windows: Windows, barrier: QuitBarrier, log: Log): void {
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
  // At shutdown the system waits only if asked. Electron 45's types omit this event's argument.
  const delayEnd = (event?: { preventDefault(): void }): void => {
    event?.preventDefault();
    quit(true);
  };
  powerMonitor.on('shutdown', delayEnd);
  app.on('browser-window-created', (_event, window) => window.on('query-session-end', delayEnd));

  app.on(
    'window-all-closed',
    () => process.platform === 'darwin' || windows.keepsRunning || app.quit(),
  );
  app.on('activate', () => windows.show(null));
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    const { location = null, isImport = false } = handedOver.safeParse(data).data ?? {};
    if (!isImport) void windows.openLocation(location);
  });
  onOpenFile((location) => void windows.openLocation(location));

  // By default Electron shows a modal error box, which blocks the main process and every running turn.
  process.on('uncaughtException', (error) => log('An error went unhandled', error));
  process.on('unhandledRejection', (error) => log('A rejection went unhandled', error));
}

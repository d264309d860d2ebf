import { flushCompileCache } from 'node:module';
import { setTimeout as delay } from 'node:timers/promises';
import { Audience } from './api/audience';
import { quitDialogs } from './desktop/dialogs';
import { importAndExit } from './desktop/import-command';
import type { Invocation } from './desktop/invocation';
import { handleAppEvents } from './desktop/lifecycle';
import { createLog } from './desktop/log-file';
import { installMenu } from './desktop/menu';
import { notifyOfTurns } from './desktop/notifications';
import { openOrExplain } from './desktop/open-or-explain';
import { serveApp } from './desktop/protocol';
import { startPtyHost } from './desktop/pty-host-process';
import { QuitBarrier } from './desktop/quit-barrier';
import { stayAwakeForTurns } from './desktop/stay-awake';
import { systemCipher } from './desktop/system-cipher';
import { systemDesktop } from './desktop/system-desktop';
import { systemFetch } from './desktop/system-fetch';
import { showTrayWhileWindowless } from './desktop/tray';
import { Windows } from './desktop/windows';
import { loginEnvironment } from './hosts/environment/login-environment';
import { freeSpace } from './housekeeping/free-space';
import { runHousekeeping } from './housekeeping/housekeeping';
import { buildParts, type Parts } from './parts';

interface Launch {
  readonly invocation: Invocation;
  readonly dataFolder: string;
  readonly version: string;
  readonly ready: Promise<void>;
}

/** The login shell and the menu are delayed this long, so that the first frame paints sooner. */
const firstFrameMs = 150;

export async function runApplication({
  invocation,
  dataFolder,
  version,
  ready,
}: Launch): Promise<void> {
  const audience = new Audience();
  const writeLog = createLog(dataFolder);
  const open = (): Parts =>
    buildParts({
      dataFolder,
      version,
      publish: audience.publish,
      log: writeLog,
      cipher: systemCipher,
      fetch: systemFetch,
      startPtyHost,
      loadBrowser: async () =>
        (await import('./desktop/preview/electron-browser')).electronBrowser(),
      environment: loginEnvironment(process.env),
    });
  if (invocation.importPath !== null) return importAndExit(open, dataFolder, invocation.importPath);

  const parts = await openOrExplain(dataFolder, open);
  if (!parts) return;
  const barrier = new QuitBarrier(parts, audience, quitDialogs);
  const windows = new Windows(parts, audience, barrier);

  await ready;
  serveApp(parts.blobs);
  windows.followTheme();
  handleAppEvents(windows, barrier, parts.log);
  await windows.openLocation(invocation.location);
  notifyOfTurns(parts.settings, audience, windows);
  showTrayWhileWindowless(parts, audience, windows);
  stayAwakeForTurns(audience);

  // Load the request schemas and handlers while the renderer process is starting.
  const loading = Promise.all([
    import('./api/router'),
    import('./api/handlers'),
    import('./build-services'),
  ]);
  const desktop = systemDesktop(windows, barrier, dataFolder);
  windows.serve(
    loading.then(([{ createRouter }, { createHandlers }, { buildServices }]) =>
      createRouter(createHandlers(buildServices(parts), audience, desktop), parts.log),
    ),
  );

  await audience.firstPageStarted;
  await delay(firstFrameMs);
  installMenu(windows);
  flushCompileCache();
  parts.pullRequests.start();
  await runHousekeeping(parts, () => freeSpace(parts));
}

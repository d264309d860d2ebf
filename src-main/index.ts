import { app } from 'electron';
import { Audience } from './desktop/audience';
import { quitDialogs } from './desktop/dialogs';
import { createHandlers } from './desktop/handlers';
import { claimDataFolder, readInvocation } from './desktop/launch';
import { governLifecycle } from './desktop/lifecycle';
import { createLog } from './desktop/log-file';
import { installMenu } from './desktop/menu';
import { openOrExplain } from './desktop/open-or-explain';
import { registerScheme, serveApp } from './desktop/protocol';
import { QuitBarrier } from './desktop/quit-barrier';
import { createRouter } from './desktop/router';
import { systemCipher } from './desktop/system-cipher';
import { Windows } from './desktop/windows';
import { loginEnvironment } from './hosts/login-environment';
import { buildParts } from './parts';

async function main(): Promise<void> {
  const invocation = readInvocation();
  const dataFolder = invocation && claimDataFolder(invocation);
  if (!invocation || !dataFolder) return;
  registerScheme();

  const log = createLog(dataFolder);
  const audience = new Audience();
  const parts = await openOrExplain(dataFolder, () =>
    buildParts({
      dataFolder,
      version: app.getVersion(),
      publish: audience.publish,
      log,
      cipher: systemCipher,
      environment: () => loginEnvironment(process.env, log),
    }),
  );
  if (!parts) return;

  const barrier = new QuitBarrier(parts, audience, quitDialogs);
  const windows = new Windows(parts, audience, barrier);
  const route = createRouter(createHandlers(parts, audience, windows, barrier), log);

  await app.whenReady();
  serveApp(parts.blobs);
  windows.serve(route);
  governLifecycle(windows, barrier, log);
  await windows.openLocation(invocation.location);
  installMenu(windows);

  // None of this is needed for typing, so it waits until the first page has what it needs.
  await audience.firstPageStarted;
  await Promise.all([parts.cleanHost(parts.host), parts.agents.find()]).catch((error: unknown) =>
    log('Start-up housekeeping failed', error),
  );
}

void main();

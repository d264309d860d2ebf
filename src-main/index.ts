import { app, Menu } from 'electron';
import { Audience } from './desktop/audience';
import { quitDialogs } from './desktop/dialogs';
import { createHandlers } from './desktop/handlers';
import { keepHouse } from './desktop/housekeeping';
import { importAndExit } from './desktop/import-command';
import { claimDataFolder, readInvocation } from './desktop/launch';
import { governLifecycle } from './desktop/lifecycle';
import { createLog } from './desktop/log-file';
import { installMenu } from './desktop/menu';
import { notifyOfTurns } from './desktop/notifications';
import { openOrExplain } from './desktop/open-or-explain';
import { registerScheme, serveApp } from './desktop/protocol';
import { QuitBarrier } from './desktop/quit-barrier';
import { createRouter } from './desktop/router';
import { systemCipher } from './desktop/system-cipher';
import { systemShell } from './desktop/system-shell';
import { Windows } from './desktop/windows';
import { loginEnvironment } from './hosts/login-environment';
import { buildParts, type Parts } from './parts';

async function main(): Promise<void> {
  const invocation = readInvocation();
  const dataFolder = invocation && claimDataFolder(invocation);
  if (!invocation || !dataFolder) return;
  registerScheme();
  // Electron would spend time on a default menu that is about to be replaced.
  Menu.setApplicationMenu(null);

  const audience = new Audience();
  const writeLog = createLog(dataFolder);
  const open = (): Parts =>
    buildParts({
      ...{ dataFolder, version: app.getVersion(), publish: audience.publish },
      ...{ log: writeLog, cipher: systemCipher },
      environment: () => loginEnvironment(process.env, writeLog),
    });
  if (invocation.importPath !== null) return importAndExit(open, invocation.importPath);

  const parts = await openOrExplain(dataFolder, open);
  if (!parts) return;
  const barrier = new QuitBarrier(parts, audience, quitDialogs);
  const windows = new Windows(parts, audience, barrier);
  const handlers = createHandlers(parts, audience, systemShell(windows, dataFolder), barrier);

  await app.whenReady();
  serveApp(parts.blobs);
  windows.serve(createRouter(handlers, parts.log));
  governLifecycle(windows, barrier, parts.log);
  await windows.openLocation(invocation.location);
  notifyOfTurns(parts, audience, windows);

  await audience.firstPageStarted;
  installMenu(windows);
  await keepHouse(parts);
}

void main();

import { enableCompileCache } from 'node:module';
import path from 'node:path';
import { app, Menu } from 'electron';
import { claimDataFolder } from './desktop/data-folder';
import { readInvocation } from './desktop/launch';
import { queueOpenFileEvents } from './desktop/open-file-event';
import { registerScheme } from './desktop/protocol';
import { liftConnectionLimit, withholdClientCertificates } from './desktop/system-fetch';

// This file does only what must happen before Electron is ready. The rest loads from the compile cache.
const invocation = readInvocation();
const dataFolder = invocation && claimDataFolder(invocation);

if (invocation && dataFolder) {
  registerScheme();
  liftConnectionLimit();
  withholdClientCertificates();
  queueOpenFileEvents();
  // Logging out kills Chromium's GPU process too, which would make Electron 45 abort while it is quitting.
  app.commandLine.appendSwitch('disable-gpu-process-crash-limit');
  // Electron would spend time on a default menu that is about to be replaced.
  Menu.setApplicationMenu(null);
  enableCompileCache(path.join(dataFolder, 'chromium', 'main-code'));

  const facts = { invocation, dataFolder, version: app.getVersion(), ready: app.whenReady() };
  void import('./application').then(({ runApplication }) => runApplication(facts));
}

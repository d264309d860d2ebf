import { enableCompileCache } from 'node:module';
import path from 'node:path';
import { app, Menu } from 'electron';
import { claimDataFolder } from './desktop/data-folder';
import { readInvocation } from './desktop/launch';
import { hearOpenFile } from './desktop/open-file-event';
import { registerScheme } from './desktop/protocol';
import { liftConnectionLimit } from './desktop/system-fetch';

// Only what has to come before Electron is ready. The rest loads from a cache of compiled code.
const invocation = readInvocation();
const dataFolder = invocation && claimDataFolder(invocation);

if (invocation && dataFolder) {
  registerScheme();
  liftConnectionLimit();
  hearOpenFile();
  // At a logout Chromium's helpers are ended too, and it would abort in the middle of an orderly quit.
  app.commandLine.appendSwitch('disable-gpu-process-crash-limit');
  // Electron would spend time on a default menu that is about to be replaced.
  Menu.setApplicationMenu(null);
  enableCompileCache(path.join(dataFolder, 'chromium', 'main-code'));

  const facts = { invocation, dataFolder, version: app.getVersion(), ready: app.whenReady() };
  void import('./application').then(({ runApplication }) => runApplication(facts));
}

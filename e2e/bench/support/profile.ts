import fs from 'node:fs';
import path from 'node:path';
import { test } from '@playwright/test';
import type { RunningApp } from './running-app';

let count = 0;

/** Saves CPU profiles of the main process and the page over some work, for Chromium's DevTools. */
export async function profiled<R>(app: RunningApp, name: string, work: () => Promise<R>) {
  await app.inMain(async ({ webContents }) => {
    const main = new (process.getBuiltinModule('inspector/promises').Session)();
    const page = webContents.getAllWebContents()[0].debugger;
    main.connect();
    page.attach();
    globalThis.tellBoth = (method) => Promise.all([main.post(method), page.sendCommand(method)]);
    await globalThis.tellBoth('Profiler.enable');
    await globalThis.tellBoth('Profiler.start');
  });
  const result = await work();
  const [main, page] = await app.inMain(() => globalThis.tellBoth('Profiler.stop'));

  const folder = test.info().outputPath();
  count++;
  for (const [side, { profile }] of Object.entries({ main, page })) {
    const file = path.join(folder, `${name}-${count}-${side}.cpuprofile`);
    fs.writeFileSync(file, JSON.stringify(profile));
  }
  return result;
}

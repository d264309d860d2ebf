import { test } from '@playwright/test';
import type { RunningApp } from './running-app';

const categories = [
  'toplevel',
  'devtools.timeline',
  'disabled-by-default-devtools.timeline',
  'disabled-by-default-v8.cpu_profiler',
  'blink.user_timing',
  'v8.execute',
];

let count = 0;

/** Saves a trace of every thread over some work, with script samples, for Chromium's DevTools. */
export async function profiled<R>(app: RunningApp, name: string, work: () => Promise<R>) {
  await app.inMain(
    ({ contentTracing }, names) => contentTracing.startRecording({ included_categories: names }),
    categories,
  );
  const result = await work();
  const file = test.info().outputPath(`${name}-${++count}.json`);
  await app.inMain(({ contentTracing }, to) => contentTracing.stopRecording(to), file);
  return result;
}

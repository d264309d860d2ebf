import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { app } from 'electron';
import { messageOf } from '#contract/reply';
import { parseInvocation, usage, type Invocation } from './invocation';

export function exitWith(code: number, text?: string): null {
  if (text) fs.writeSync(code === 0 ? 1 : 2, `${text}\n`);
  app.exit(code);
  return null;
}

/** Returns null if the app is exiting, for example after `--help` or a usage error. */
export function readInvocation(): Invocation | null {
  try {
    const invocation = parseInvocation(process.argv.slice(1), process.cwd(), !!process.defaultApp);
    if (invocation.importPath !== null && lacksDisplay()) return runHeadless();
    if (invocation.action === 'open') return invocation;
    return exitWith(0, invocation.action === 'help' ? usage : app.getVersion());
  } catch (error) {
    return exitWith(2, `${messageOf(error)}\n\n${usage}`);
  }
}

const headless = '--ozone-platform=headless';

function lacksDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  return (
    process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY && !process.argv.includes(headless)
  );
}

/** Chromium picks its platform before this code runs and exits without a display, so restart headless. */
function runHeadless(): null {
  const { status } = spawnSync(process.execPath, [headless, ...process.argv.slice(1)], {
    stdio: 'inherit',
  });
  return process.exit(status ?? 1);
}

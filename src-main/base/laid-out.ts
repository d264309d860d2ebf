import { createRequire } from 'node:module';
import type * as Headless from '@xterm/headless';
import { OutputScreen, withoutColors } from '#contract/output-screen';

/** Loads xterm.js on first use, which keeps it out of the app's start-up. */
export function emulator(): typeof Headless.Terminal {
  return (createRequire(import.meta.url)('@xterm/headless') as typeof Headless).Terminal;
}

/** Returns a command's output as a terminal would show it, with its colours. */
export function laidOut(output: string): string {
  return new OutputScreen(emulator).write(output).text;
}

export function plainOutput(output: string): string {
  return withoutColors(laidOut(output));
}

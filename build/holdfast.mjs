#!/usr/bin/env node
// The `holdfast` command of a global install: Electron on the built app, in the caller's folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { root, sandboxFlags } from './commands.mjs';
import { provideElectron } from './electron-binary.mjs';

// An editor built on Electron leaks this into its terminals, and it would turn the app into Node.
delete process.env.ELECTRON_RUN_AS_NODE;

/** @type {NodeJS.Signals[]} */
const forwarded = ['SIGINT', 'SIGTERM', 'SIGHUP'];

try {
  // On Windows, Electron refuses any argument after a URL.
  const isUrl = (/** @type {string} */ argument) => Number(argument.startsWith('ssh://'));
  const args = [
    root,
    ...sandboxFlags,
    ...process.argv.slice(2).sort((a, b) => isUrl(a) - isUrl(b)),
  ];
  const app = spawn(provideElectron().executable, args, { stdio: 'inherit' });
  for (const signal of forwarded) process.on(signal, () => app.kill(signal));

  const [code, signal] = /** @type {[number, NodeJS.Signals | null]} */ (await once(app, 'exit'));
  process.exitCode = code;
  if (signal) {
    // A shell's way of saying the same, for the signals that Node ignores.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : String(error));
  process.exitCode = 1;
}

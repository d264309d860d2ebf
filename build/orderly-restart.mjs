import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';

/** @typedef {import('node:child_process').ChildProcess} ChildProcess */

/**
 * After a rebuild, electron-vite signals the app and starts the next at once. While the old one is
 * still stopping its turns it holds the data folder, so the new one exits, and `npm run dev` with
 * it. This plugin lets the old one finish first.
 * @returns {import('vite').Plugin}
 */
export function orderlyRestart() {
  /** @type {ChildProcess[]} */
  const children = [];
  // electron-vite keeps its handle on the app to itself, but Node announces every child.
  subscribe('child_process', (message) => {
    children.push(/** @type {{ process: ChildProcess }} */ (message).process);
  });

  return {
    name: 'orderly-restart',
    async writeBundle() {
      const app = children
        .splice(0)
        .findLast((child) => child.spawnfile === process.env.ELECTRON_EXEC_PATH);
      // electron-vite's listener would take this exit for the user's, and end too.
      if (app?.removeAllListeners('close').kill()) await once(app, 'exit');
    },
  };
}

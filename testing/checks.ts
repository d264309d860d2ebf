// A project with a check, in Vitest. The check passes unless a file says “broken”, and logs each run.
import fs from 'node:fs';
import { vi } from 'vitest';
import { isUnderWay } from '#contract/checks';
import { commitAll } from './folders';
import { until } from './in-process';
import { reviewer } from './review';
import { launchIn } from './undo';

const usualCheck =
  'echo run >> "$HOME/runs"; ! grep -r --exclude-dir=.git --exclude="*.log" broken .';

export async function launchChecked(project = {}, { script = '', ...options } = {}) {
  const launched = await launchIn(
    `echo fine > a; echo '*.log' > .gitignore\n${script}\n${commitAll}`,
    options,
  );
  const { main, window, scratch } = launched;
  const { path } = main.parts.workspaces.get(window.editor.stored.workspaceId);
  await main.parts.settings.change(['projects', path], {
    check: usualCheck.replace('$HOME', scratch.root),
    ...project,
  });
  await window.permit('allow');
  const runs = () =>
    fs.readFileSync(`${scratch.root}/runs`, { encoding: 'utf8', flag: 'a+' }).split('\n').length -
    1;
  return { ...launched, ...checker(window), runs };
}

export function checker(window) {
  const { ask } = reviewer(window);
  const view = () => ask('readCheck');
  const settled = () =>
    until(async () => ((await view()).status.match(/checking|waiting/) ? null : view()));
  return {
    ask,
    view,
    settled,
    status: async () => (await view()).status,
    run: () => ask('runCheck').then(settled),
    /** Waits for the turns, their checks and any fix attempts. */
    async done() {
      const { autoChecks, catalog, controllers, operations } = window.main.parts;
      const { sessionId } = window;
      const isBusy = () =>
        controllers.find(sessionId)?.isBusy ||
        autoChecks.holdsQueue(sessionId) ||
        isUnderWay(catalog.get(sessionId).check) ||
        operations.queueOf(sessionId).length > 0;
      await vi.waitUntil(() => !isBusy(), { timeout: 25_000, interval: 10 });
      await window.wire.drained();
    },
  };
}

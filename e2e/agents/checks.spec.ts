import fs from 'node:fs';
import { View } from '../support/app';
import { expect, test } from './support/real-agent';

test('Claude Code claims a false pass, is sent back and fixes it, with no window open', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const { configuration } = install('claude');
  const file = scratch.write('orchard/fruit', 'ripe\n');
  const check = 'grep -x ripe fruit || { echo "the fruit is not ripe"; exit 1; }';
  const projects = { [scratch.project]: { check, checkAfterTurn: true, fixAttempts: 2 } };
  const settingsFile = `${scratch.data}/settings.json`;
  const settings = JSON.parse(fs.readFileSync(settingsFile, 'utf8'));
  fs.writeFileSync(
    settingsFile,
    JSON.stringify({ ...settings, projects, permissionMode: 'allow', keepRunning: true }),
  );
  // The model ends each turn with “Finished: <message>”, whatever its command did.
  model.on(
    'All tests pass',
    configuration.shell('until test -e ../closed; do sleep 0.1; done; echo rotten > fruit'),
  );
  model.on('the fruit is not ripe', configuration.shell('printf "ripe\\nsweet\\n" > fruit'));

  const app = await holdfast.openProject();
  await app.inMain(({ Notification }) => {
    globalThis.shown = [];
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      globalThis.shown.push(this);
    };
  });
  await app.send('All tests pass');
  await expect(app.status).toHaveText('Running');
  await app.closeWindow();
  await expect
    .poll(() => app.inMain(({ BrowserWindow }) => BrowserWindow.getAllWindows().length))
    .toBe(0);
  scratch.write('closed', '');

  const bodies = () => app.inMain(() => globalThis.shown.map(({ body }) => body));
  await expect.poll(bodies).toEqual(['The turn has finished, and the check passed.']);
  expect(fs.readFileSync(file, 'utf8')).toBe('ripe\nsweet\n');

  const opening = app.electron.waitForEvent('window');
  await app.inMain(() => void setImmediate(() => globalThis.shown[0].emit('click')));
  const back = new View(await opening);
  await expect(back.transcript).toContainText(
    /Finished: All tests pass.*From Holdfast: attempt 1 of 2/s,
  );
  await expect(back.page.getByRole('status', { name: 'Check', exact: true })).toHaveText('Passed');
});

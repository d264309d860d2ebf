// What the system around the app can do to it.
import fs from 'node:fs';
import path from 'node:path';
import { chromiumFlags, electronPath, expect, projectRoot, test } from './support/app';
import { Command } from './support/command';
import { isAlive } from '../testing/scratch';

test('at a logout, which ends its whole process group, it quits in order', async ({
  scratch,
  display,
  holdfast,
}) => {
  const args = [projectRoot, ...chromiumFlags, `--user-data-dir=${scratch.data}`, scratch.project];
  const env = { ...scratch.environment, DISPLAY: display.name };
  const { command, view } = await Command.open(electronPath, args, { env, detached: true });
  await view.send(`!${scratch.stubbornTool()}`);
  await expect.poll(() => scratch.pidIn('tool.pid')).toBeTruthy();

  process.kill(-command.process.pid, 'SIGTERM');
  expect(await command.ended, command.stderr).toEqual({ code: 0, signal: null });
  expect(isAlive(scratch.pidIn('tool.pid'))).toBe(false);
  await expect((await holdfast.open()).status).toHaveText('Stopped');
});

test('the machine stays awake for a turn, and no longer', async ({ holdfast, agent }) => {
  const app = await holdfast.open();
  const isAwake = () =>
    app.inMain(({ powerSaveBlocker }) => [0, 1].some((id) => powerSaveBlocker.isStarted(id)));
  agent.on('work', { say: 'Working' }, { gate: 'done' });
  await app.send('work');
  await expect.poll(isAwake).toBe(true);
  agent.open('done');
  await expect.poll(isAwake).toBe(false);
});

test('a folder that the system hands over opens, and a command waits for its page', async ({
  holdfast,
  scratch,
}) => {
  const app = await holdfast.open();
  await app.inMain(
    (electron, folder) => electron.app.emit('open-file', { preventDefault() {} }, folder),
    scratch.project,
  );
  await expect(app.sidebar).toContainText('orchard');

  await expect.poll(() => app.inMain(({ Menu }) => !!Menu.getApplicationMenu())).toBe(true);
  const opening = app.electron.waitForEvent('window');
  // As on macOS, where the app outlives its last window.
  await app.inMain(async ({ app: electron, BrowserWindow, Menu }) => {
    electron.removeAllListeners('window-all-closed').on('window-all-closed', () => undefined);
    BrowserWindow.getAllWindows()[0].destroy();
    await new Promise(setImmediate);
    const { items } = Menu.getApplicationMenu().items[0].submenu;
    items.find(({ label }) => label.startsWith('Settings')).click();
  });
  await expect((await opening).getByRole('dialog', { name: 'Settings' })).toBeVisible();
});

test('a data folder that another machine holds is left alone', async ({ holdfast, scratch }) => {
  const lock = path.join(scratch.data, 'SingletonLock');
  fs.symlinkSync('other-machine-4242', lock);
  const run = holdfast.run('--import', scratch.home);
  expect([await run.code, run.stderr]).toEqual([
    1,
    expect.stringContaining('running on other-machine,'),
  ]);
  expect(fs.readlinkSync(lock)).toBe('other-machine-4242');
  expect(fs.existsSync(path.join(scratch.data, 'holdfast.sqlite'))).toBe(false);
});

import { expect, test, View } from './support/app';

/** Records what the tray, the sleep blocker and the sound are asked to do. The display has no tray. */
const watchDesktop = (app) =>
  app.inMain(({ Tray, powerSaveBlocker, shell }) => {
    Object.assign(globalThis, { trayMenu: null, blockers: new Set(), beeps: 0 });
    const { setContextMenu } = Tray.prototype;
    Tray.prototype.setContextMenu = function (menu) {
      globalThis.trayMenu = menu;
      setContextMenu.call(this, menu);
    };
    let lastId = 0;
    powerSaveBlocker.start = () => (globalThis.blockers.add(++lastId), lastId);
    powerSaveBlocker.stop = (id) => globalThis.blockers.delete(id);
    shell.beep = () => globalThis.beeps++;
  });

const trayLabels = (app) => () =>
  app.inMain(() => globalThis.trayMenu?.items.map(({ label }) => label).filter(Boolean));

const clickInTray = (app, label) =>
  app.inMain((_, wanted) => {
    const item = globalThis.trayMenu.items.find((one) => one.label === wanted);
    setImmediate(() => item.click());
  }, label);

test('with no window the queue goes on, a request waits, and the tray leads back', async ({
  holdfast,
  scratch,
  agent,
}) => {
  scratch.settings({ sound: true });
  agent.on('Prune', { say: 'Pruning' }, { gate: 'pruned' });
  agent.on('Water', { permission: { kind: 'execute' } }, { say: 'Watered' });
  const app = await holdfast.openProject();
  await watchDesktop(app);
  await app.send('Prune');
  await app.send('Water');
  await expect(app.queue).toContainText('Water');
  await app.message.fill('Half a thought');

  await app.answerDialogs('Keep running');
  await app.closeWindow();
  await expect
    .poll(trayLabels(app))
    .toEqual(['Running', 'Prune: running', 'Open Holdfast', 'Quit']);
  expect(await app.inMain(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(0);
  agent.open('pruned');
  await expect
    .poll(trayLabels(app))
    .toEqual(['Needs you', 'Prune: waiting for you', 'Open Holdfast', 'Quit']);
  expect(await app.inMain(() => globalThis.beeps)).toBeGreaterThan(0);

  const opening = app.electron.waitForEvent('window');
  await clickInTray(app, 'Prune: waiting for you');
  const back = new View(await opening);
  await expect(back.message).toHaveValue('Half a thought');
  await back.button('allow once').click();
  await expect(back.transcript).toContainText('Watered');
  await expect(back.status).toHaveText('Idle');

  // With nothing left to do, closing the window quits without a question.
  await app.closeWindow(back);
  await app.exited();
  expect(agent.texts).toEqual(['Prune', 'Water']);
});

test('a message for later keeps the app running until Quit, and a limit’s resume keeps the machine awake', async ({
  holdfast,
  scratch,
  agent,
}) => {
  scratch.settings({ keepRunning: true });
  const app = await holdfast.openProject();
  await watchDesktop(app);
  await app.message.fill('Harvest');
  await app.button('Send later').click();
  await app.button('Tomorrow morning').click();
  await app.button(/^Queue for .*8:00/).click();
  await expect(app.queue).toContainText(/Harvest.*8:00/);
  expect(await app.inMain(() => globalThis.blockers.size)).toBe(0);

  const resetsAt = new Date(Date.now() + 3_600_000).toISOString();
  agent.on('Prune', { error: 'Out of quota', code: -32003, data: { resetsAt } });
  await app.button('New session').click();
  await app.send('Prune');
  await app.button(/^Resume at /).click();
  await expect(app.queue).toContainText('Resume the turn');
  expect(await app.inMain(() => globalThis.blockers.size)).toBe(1);
  await app.sessions.filter({ hasText: 'Harvest' }).click();
  await expect(app.queue).toContainText('Harvest');

  const dialogs = await app.answerDialogs('Stop and quit');
  await app.closeWindow();
  await expect.poll(trayLabels(app)).toContainEqual(expect.stringMatching(/^Harvest: goes on at/));
  expect(await dialogs.asked()).toEqual([]);

  const opening = app.electron.waitForEvent('window');
  await holdfast.run().code;
  const back = new View(await opening);
  await expect(back.queue).toContainText('Harvest');
  await app.closeWindow(back);
  await expect.poll(() => app.electron.windows()).toEqual([]);
  await clickInTray(app, 'Quit');
  await app.exited();

  const again = await holdfast.open();
  await expect(again.queue).toContainText(/Held.*Harvest.*8:00/);
  expect(agent.texts).toEqual(['Prune']);
});

import { expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';

const untilClosed = (_, signal) =>
  new Promise((resolve) => signal.addEventListener('abort', () => resolve('cancel')));

test('with a turn running it asks; cancelling restores all, and agreeing leaves no process', async () => {
  const { main, window, agent, scratch } = await launch();
  agent.on('first', { gate: 'first' });
  agent.on('second', { say: 'x' }, { run: scratch.stubbornTool() }, { untilCancelled: true });
  await window.send('first');
  await window.send('second');
  main.dialogs.confirmStopping.mockImplementationOnce(async () => {
    agent.open('first');
    await window.status('idle');
    await until(() => !main.parts.controllers.find(window.sessionId).isBusy);
    return false;
  });
  expect(await main.barrier.quit()).toBe(false);
  await until(() => scratch.pidIn('tool-child.pid'));

  main.dialogs.confirmStopping.mockResolvedValue(true);
  expect(await main.barrier.quit()).toBe(true);
  expect(scratch.processes()).toEqual([]);
  expect((await (await main.restart()).window(null)).session.status).toBe('stopped');
});

test('closing the last window names the sessions that run or wait, and asks only once', async () => {
  const { main, window, agent } = await launch();
  const [client] = main.audience.clients;
  expect(await main.barrier.closeLast(client)).toBe('quit');
  expect(main.dialogs.offerToKeepRunning).not.toHaveBeenCalled();

  agent.on('Prune', { untilCancelled: true });
  await window.send('Prune');
  await window.status('running');
  await (await main.window()).send('Harvest', { notBefore: Date.now() + 60_000 });
  main.dialogs.offerToKeepRunning.mockResolvedValue('quit');
  expect(await main.barrier.closeLast(client)).toBe('quit');
  expect(main.dialogs.offerToKeepRunning.mock.lastCall[0].sessions).toEqual([
    'Prune: running',
    expect.stringMatching(/^Harvest: goes on at /),
  ]);
  expect(await main.barrier.quit()).toBe(true);
  expect(main.dialogs.confirmStopping).not.toHaveBeenCalled();
});

test('it waits for an attachment, a send being prepared and the restore write', async () => {
  const { main, window, agent } = await launch();
  const releases = ['attachFile', 'begin', 'setRestoreTarget'].map((name) =>
    window.wire.hold(name, 'request'),
  );
  await window.stores.navigation.open({ workspaceId: 'standalone' });
  window.stores.attachments.addFiles(window.editor, [new File(['words'], 'a.txt')]);
  void window.send('prepared');
  const quitting = main.barrier.quit();
  for (const release of releases) {
    await window.wire.drained();
    expect(main.parts.database.connection.open).toBe(true);
    release();
  }
  await quitting;

  const back = await (await main.restart()).window(null);
  await back.quiet();
  const [{ message }] = back.operations('held');
  expect(back.main.parts.attachments.get(message.attachments[0].id).content.kind).toBe('text');
  expect(agent.texts).toEqual([]);
});

test('when a save fails it asks, can copy the text, and goes on by itself once that is saved', async () => {
  const { main, window } = await launch();
  main.setReadOnly(true);
  window.type('only in memory');
  main.dialogs.askAboutUnsaved.mockResolvedValueOnce('copy').mockResolvedValueOnce('cancel');
  expect(await main.barrier.mayClose(window.wire.client)).toBe(false);
  expect(main.dialogs.copy).toHaveBeenCalledWith('only in memory');
  await until(() => window.stores.closing.state.getState().flushId === null);

  main.dialogs.askAboutUnsaved.mockImplementation(
    (...args) => (main.setReadOnly(false), untilClosed(...args)),
  );
  expect(await main.barrier.mayClose(window.wire.client)).toBe(true);
  expect(main.parts.drafts.get(window.editor.id).content.text).toBe('only in memory');
});

test('a hung page cannot block the quit, and SIGTERM skips even an open dialog', async () => {
  const { main, window } = await launch({ barrierMs: 30 });
  window.wire.cut();
  main.dialogs.askAboutUnsaved.mockImplementation(untilClosed);
  void main.barrier.quit();
  await until(() => main.dialogs.askAboutUnsaved.mock.calls.length > 0);
  expect(await main.barrier.quit({ force: true })).toBe(true);
  expect(main.parts.database.connection.open).toBe(false);
});

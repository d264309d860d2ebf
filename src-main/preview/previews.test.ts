import { expect, onTestFinished, test, vi } from 'vitest';
import { previewLimits } from '#contract/preview';
import { defaultWorktreePlan } from '#contract/worktree';
import { commitAll, sh } from '../../testing/folders';
import { launch, Main, until } from '../../testing/in-process';
import { serve } from '../../testing/page-server';
import { freePort, SshServer } from '../../testing/ssh-server';

const pageOf = (window) => window.stores.preview.state.getState().page;
const status = (window, kind) => until(() => pageOf(window)?.status.kind === kind);

async function show(window, address?: string) {
  const leave = window.stores.preview.open(window.editor.id);
  if (address) await window.stores.preview.goTo(address);
  await status(window, 'shown');
  return leave;
}

async function windowOn(main, location: string) {
  const { id } = await main.parts.workspaces.openProject(location);
  return main.window(main.parts.drafts.active({ workspaceId: id, sessionId: null }).id);
}

test('three pages stay loaded at most, and a hidden one goes first or after ten minutes', async () => {
  using server = await serve({ '/': 'shop' });
  const main = new Main();
  const windows = [];
  for (const name of 'abcd') windows.push(await windowOn(main, main.scratch.folder(name)));
  const loaded = () => main.browser.views.map(({ isClosed }) => !isClosed);

  const leaves = [];
  for (const window of windows.slice(0, 3)) leaves.push(await show(window, `${server.port}`));
  leaves[1]();
  await windows[1].wire.drained();
  await show(windows[3], `${server.port}`);
  expect(loaded()).toEqual([true, false, true, true]);

  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  leaves[0]();
  const [unload] = await until(() =>
    timers.mock.calls.find(([, ms]) => ms === previewLimits.hiddenMs),
  );
  unload();
  expect(loaded()).toEqual([false, false, true, true]);

  await show(windows[0]);
  expect(pageOf(windows[0]).address).toBe(`http://localhost:${server.port}/`);
});

test('one window shows a folder’s page at a time, and the other can take it back', async () => {
  using server = await serve({ '/': 'shop' });
  const { main, window } = await launch();
  const other = await main.window();
  await show(window, `${server.port}`);
  await show(other);
  expect(pageOf(window).status.reason).toContain('another window');

  await window.stores.preview.control('reload');
  await status(other, 'stopped');
  expect(main.browser.views).toHaveLength(1);
});

test('removing a worktree clears its preview, and no other folder’s', async () => {
  using server = await serve({ '/': 'shop' });
  const { main, window, scratch } = await launch();
  sh(scratch, `touch fruit; ${commitAll}`);
  await show(window, `${server.port}`);
  window.editor.edit({ worksIn: defaultWorktreePlan });
  await window.turn('!true');
  await show(window, `${server.port}`);
  const { id, workspaceId, worktree } = window.session;

  await window.request('changeSessions', { sessionIds: [id], change: { shelf: 'archived' } });
  await until(() => main.rows('SELECT * FROM previews').length === 1);
  expect(main.browser.cleared).toEqual([worktree.id]);
  expect(main.browser.loaded.map(({ folderId }) => folderId)).toEqual([workspaceId]);
});

test('a port that a tool listens on is found while its turn still runs', async () => {
  const { main, window } = await launch();
  const port = await freePort();
  await window.send(`!python3 -m http.server ${port} --bind ::1`);
  await expect
    .poll(() => window.stores.preview.findTurnPorts(), { timeout: 15_000 })
    .toEqual([port]);

  const elsewhere = await windowOn(main, main.scratch.folder('grove'));
  expect(await elsewhere.stores.preview.findTurnPorts()).toEqual([]);
  await window.stop();
});

test('over SSH a port is forwarded while it is shown, to a server on either loopback address', async () => {
  using first = await serve({ '/cart': 'on IPv6' }, { host: '::1' });
  using second = await serve({ '/': 'on IPv4' });
  const main = new Main();
  const ssh = await SshServer.start(main.scratch);
  onTestFinished(() => ssh.stop());
  main.scratch.settings({ ssh: { args: ssh.args } });
  await until(() => main.parts.settings.current.ssh.args.length > 0);
  const window = await windowOn(main, ssh.location(main.scratch.project));

  await show(window, `localhost:${first.port}/cart`);
  const [view] = main.browser.views;
  const forwarded = view.url;
  expect(view.body).toBe('on IPv6');
  expect(new URL(forwarded).port).not.toBe(`${first.port}`);
  expect(pageOf(window).address).toBe(`http://localhost:${first.port}/cart`);
  expect(ssh.connections).toBe(1);

  // A link to another loopback port means that port on the host.
  expect(view.listener.mayNavigate(`http://localhost:${second.port}/`)).toBe(false);
  await until(() => view.body === 'on IPv4');
  await expect(fetch(forwarded)).rejects.toThrow();

  ssh.cut();
  await status(window, 'stopped');
  await expect(fetch(view.url)).rejects.toThrow();
  ssh.restore();
  await window.stores.preview.control('reload');
  await status(window, 'shown');
});

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { test as base, chromiumFlags, expect, projectRoot } from '../support/app';
import { Command } from '../support/command';
import { expectGuarded } from '../support/guardian';
import { apis, ModelServer } from '../../testing/model-server';

const test = base.extend<{ open; server: ModelServer }, { copy: string }>({
  // Inside the checkout, a module left out of the package would still be found in node_modules.
  copy: [
    async ({}, use) => {
      const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'holdfast packaged '));
      const built = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
      fs.cpSync(path.join(projectRoot, 'dist', built), folder, { recursive: true });
      await use(folder);
      fs.rmSync(folder, { recursive: true });
    },
    { scope: 'worker' },
  ],
  server: async ({}, use) => {
    const server = await ModelServer.start();
    await use(server);
    server.stop();
  },
  open: ({ copy, scratch, display }, use) =>
    use((args = [], environment = {}) =>
      Command.open(
        path.join(copy, 'holdfast'),
        [...chromiumFlags, `--user-data-dir=${scratch.data}`, ...args],
        {
          cwd: scratch.root,
          env: { ...scratch.environment, DISPLAY: display.name, ...environment },
        },
      ),
    ),
});

test.describe.configure({ mode: 'default' });

test('the packaged app runs a turn, undoes one, and has them after a restart', async ({
  open,
  scratch,
  agent,
}) => {
  const { command, view } = await open(['orchard']);
  await view.turn('Hello');
  expect(agent.prompts[0].cwd).toBe(scratch.project);
  await view.makeAndUndo(scratch.project);
  await view.tryTerminal();

  command.process.kill('SIGTERM');
  expect(await command.ended).toEqual({ code: 0, signal: null });
  await expect((await open()).view.transcript).toContainText('echo: Hello');
});

test('when the packaged app is killed, its guardian ends its commands', async ({
  open,
  scratch,
}) => {
  const { command, view } = await open(['orchard']);
  await expectGuarded(view, command.process, scratch);
});

for (const api of apis) {
  test(`the built-in agent searches with the packaged ripgrep (${api})`, async ({
    open,
    scratch,
    server,
  }) => {
    scratch.write('orchard/trees/pear.txt', 'Conference\nripe in October\n');
    scratch.settings(server.settings(api));
    server.reply({ call: 'search', input: { pattern: 'ripe in' } }).reply({ text: 'Pears are.' });

    const { view } = await open(['orchard']);
    await view.send('What is ripe?');
    await expect(view.transcript).toContainText('Pears are.');
    await expect(view.status).toHaveText('Idle');
    expect(server.said('tool')).toEqual([
      expect.stringContaining('trees/pear.txt:2:ripe in October'),
    ]);
  });
}

test('the fuses are set', async ({ copy }) => {
  const wire = await getCurrentFuseWire(path.join(copy, 'holdfast'));
  const expected = {
    RunAsNode: '0',
    EnableNodeCliInspectArguments: '0',
    EnableNodeOptionsEnvironmentVariable: '1',
    GrantFileProtocolExtraPrivileges: '0',
    OnlyLoadAppFromAsar: '1',
    EnableEmbeddedAsarIntegrityValidation: '1',
  };
  for (const [name, state] of Object.entries(expected)) {
    expect(String.fromCharCode(wire[FuseV1Options[name]]), name).toBe(state);
  }
});

test('asked to be Node or to open an inspector, it opens as usual', async ({ open }) => {
  const { command, view } = await open(['--inspect=0'], { ELECTRON_RUN_AS_NODE: '1' });
  await expect(view.message).toBeVisible();
  expect(command.stderr).not.toContain('Debugger listening');
});

test('Node’s variables reach its commands, and run no code in the app', async ({
  open,
  scratch,
}) => {
  const script = scratch.write('planted.cjs', 'console.error("Planted code ran")');
  const { command, view } = await open([], {
    NODE_OPTIONS: `--require=${script}`,
    NODE_EXTRA_CA_CERTS: '/company.pem',
  });
  await view.send('!echo "with $NODE_EXTRA_CA_CERTS"');
  await expect(view.transcript).toContainText('with /company.pem');
  expect(command.stderr).not.toContain('Planted code ran');
});

test('beside the archive lie only this machine’s SQLite, ripgrep and node-pty', ({ copy }) => {
  const resources = path.join(copy, 'resources');
  const files = fs
    .readdirSync(resources, { recursive: true, encoding: 'utf8' })
    .filter((file) => fs.statSync(path.join(resources, file)).isFile());
  // All of node-pty is unpacked, so its scripts are here too.
  const ptyScript = /node-pty\/(lib\/.+\.js|package\.json)$/;
  expect(files.filter((file) => !ptyScript.test(file)).sort()).toEqual([
    'app.asar',
    `app.asar.unpacked/node_modules/@vscode/ripgrep-linux-${process.arch}/bin/rg`,
    `app.asar.unpacked/node_modules/better-sqlite3/prebuilds/linux-${process.arch}.node`,
    'app.asar.unpacked/node_modules/node-pty/LICENSE',
    `app.asar.unpacked/node_modules/node-pty/prebuilds/linux-${process.arch}/pty.node`,
  ]);
});

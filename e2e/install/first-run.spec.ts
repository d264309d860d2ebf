import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect } from '../support/app';
import { Command } from '../support/command';
import { test as base } from './installation';

const test = base.extend({
  electronPackage: async ({ prefix }, use) => {
    const folder = path.join(prefix, 'lib/node_modules/holdfast/node_modules/electron');
    await use(folder);
    fs.chmodSync(folder, 0o755);
    for (const name of ['dist', 'path.txt']) {
      fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    }
  },

  /** Serves a release whose "Electron" is a shell that runs the variable SCRIPT. */
  mirror: async ({ scratch, electronPackage }, use) => {
    const { version } = JSON.parse(fs.readFileSync(`${electronPackage}/package.json`, 'utf8'));
    const name = `electron-v${version}-linux-${process.arch}.zip`;
    fs.chmodSync(scratch.write('release/electron', '#!/bin/sh\neval "$SCRIPT"\n'), 0o755);
    const cwd = scratch.folder('release');
    execFileSync('/usr/bin/python3', ['-m', 'zipfile', '-c', name, 'electron'], { cwd });
    const zip = fs.readFileSync(path.join(cwd, name));
    const sums = `${createHash('sha256').update(zip).digest('hex')} *${name}\n`;

    const server = http.createServer(({ url }, reply) =>
      reply.end(url.endsWith(name) ? zip : sums),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use(`http://127.0.0.1:${server.address().port}/`);
    server.close();
  },

  start: ({ prefix, scratch, mirror }, use) =>
    use((environment, options = {}) => {
      const env = {
        HOME: scratch.home,
        PATH: scratch.folder('no-programs'),
        ELECTRON_MIRROR: mirror,
        electron_use_remote_checksums: '1',
        ...environment,
      };
      return new Command(process.execPath, [`${prefix}/bin/holdfast`], { env, ...options });
    }),
});

test('the first run downloads Electron, and the second does not', async ({ start }) => {
  for (const stderr of ['Downloading Electron…\n', '']) {
    const command = start({ SCRIPT: 'echo started; exit 7' });
    expect(await command.ended).toEqual({ code: 7, signal: null });
    expect(command).toMatchObject({ stdout: 'started\n', stderr });
  }
});

test('a user who cannot write to the install gets Electron in the cache folder', async ({
  start,
  scratch,
  electronPackage,
}) => {
  fs.chmodSync(electronPackage, 0o555);
  const isRoot = process.getuid() === 0;
  const nobody = 65534;
  if (isRoot) {
    fs.chmodSync(scratch.root, 0o755);
    fs.chownSync(scratch.home, nobody, nobody);
  }
  const command = start({ SCRIPT: 'echo "$0 $*"' }, isRoot ? { uid: nobody, gid: nobody } : {});
  expect(await command.ended).toEqual({ code: 0, signal: null });
  expect(command.stdout).toContain(`${scratch.home}/.cache/holdfast/`);
  expect(command.stdout).not.toContain('--no-sandbox');
});

test('the command ends by the signal that ended the app', async ({ start }) => {
  expect(await start({ SCRIPT: 'kill -TERM $$' }).ended).toEqual({ code: null, signal: 'SIGTERM' });
});

test('with no way to get Electron, it says what to do', async ({ start }) => {
  const command = start({ HOLDFAST_SKIP_ELECTRON_DOWNLOAD: '1' });
  expect(await command.ended).toEqual({ code: 1, signal: null });
  expect(command.stderr).toContain('set ELECTRON_OVERRIDE_DIST_PATH');
});

import fs from 'node:fs';
import path from 'node:path';
import { electronPath, expect, projectRoot } from '../support/app';
import { Command } from '../support/command';
import { test as base } from './installation';

const { version } = JSON.parse(fs.readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));

for (const source of ['tarball', 'git'] as const) {
  const test = base.extend({
    source: [source, { scope: 'worker' }],
    shell: ({ prefix, scratch, display }, use) =>
      use({
        cwd: scratch.root,
        env: {
          ...scratch.environment,
          PATH: [path.join(prefix, 'bin'), path.dirname(process.execPath)].join(':'),
          DISPLAY: display.name,
          ELECTRON_OVERRIDE_DIST_PATH: path.dirname(electronPath),
          // As in the terminal of an editor built on Electron.
          ELECTRON_RUN_AS_NODE: '1',
        },
      }),
  });

  test(`from ${source}: runs a turn in a relative folder, and quits on SIGTERM`, async ({
    shell,
    scratch,
    agent,
  }) => {
    const args = ['orchard', '--user-data-dir=data', '--disable-gpu'];
    const { command, view } = await Command.open('holdfast', args, shell);
    await view.turn('Hello');
    expect(agent.prompts[0].cwd).toBe(scratch.project);
    await view.makeAndUndo(scratch.project);
    await view.tryTerminal();

    command.process.kill('SIGTERM');
    expect(await command.ended).toEqual({ code: 0, signal: null });
    await expect.poll(() => scratch.processes()).toEqual([]);
  });

  test(`from ${source}: passes on the app’s output and exit code`, async ({ shell }) => {
    const answer = async (...args: string[]) => {
      const command = new Command('holdfast', args, shell);
      const { code } = await command.ended;
      return { code, stdout: command.stdout };
    };
    expect(await answer('--version')).toEqual({ code: 0, stdout: `${version}\n` });
    expect(await answer('--help')).toEqual({ code: 0, stdout: expect.stringMatching(/^Usage:/) });
    expect(await answer('one', 'two')).toEqual({ code: 2, stdout: '' });
  });
}

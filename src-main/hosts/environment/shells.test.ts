import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { results } from '../../../testing/builtin';
import { commitAll, sh } from '../../../testing/folders';
import { Main, scratchForTest, until } from '../../../testing/in-process';
import { ModelServer } from '../../../testing/model-server';
import { launchRemote } from '../../../testing/remote';
import { isAlive } from '../../../testing/scratch';
import { chooseWorktree } from '../../../testing/worktrees';
import { LocalHost } from '../local-host';
import { unwrapCommand } from '../processes/unwrap-command';
import { inPowerShell } from '../shells';
import { loginEnvironment } from './login-environment';

const onPath = (name) => which.sync(name, { nothrow: true });
const exported = 'echo Welcome; export PATH=$HOME/bin:$PATH WORD=pear';

/** Each shell, where its profile lies, what that says, and a line that only this shell reads. */
const shells = {
  bash: ['/bin/bash', '.bash_profile', exported, 'echo ${WORD/p/b}'],
  zsh: [onPath('zsh'), '.zshrc', exported, 'print b$WORD[2,4]'],
  fish: [
    onPath('fish'),
    '.config/fish/config.fish',
    'status is-interactive; or exit; echo Welcome; set -x PATH ~/bin $PATH; set -x WORD pear',
    'string replace p b $WORD',
  ],
  tcsh: [
    onPath('tcsh'),
    '.login',
    'echo Welcome; setenv PATH ~/bin:$PATH; setenv WORD pear',
    'set w = $WORD; echo $w:s/p/b/',
  ],
  nushell: [
    process.env.TEST_NUSHELL,
    '.config/nushell/env.nu',
    'print Welcome; $env.PATH = ($env.PATH | prepend $"($env.HOME)/bin"); $env.WORD = "pear"',
    '$env.WORD | str replace p b',
  ],
};

const program = (scratch, file, line = '') =>
  fs.chmodSync(scratch.write(file, `#!/bin/sh\n${line}`), 0o755);
const outputOf = async (window, line) => (
  await window.turn(`!${line}`),
  window.items.findLast(({ type }) => type === 'shell').output
);

/** With the real profile reader, which other tests go without. */
async function launch(where, scratch, { timeoutMs, own = {} } = {}) {
  const main = new Main(scratch, {
    readEnvironment: loginEnvironment({ ...scratch.environment, ...own }, timeoutMs),
  });
  const window = where === 'here' ? await main.window() : (await launchRemote(main)).window;
  const lookAgain = () =>
    window.request('findAgents', { workspaceId: window.editor.stored.workspaceId });
  const isFound = (agentId) =>
    Object.values(main.parts.agents.setup().agents.find(({ id }) => id === agentId).foundOn).at(-1);
  return { main, window, lookAgain, isFound };
}

describe.each(['here', 'over SSH'])('%s', (where) => {
  test.for(Object.entries(shells))(
    'under %s, commands run and agents are found',
    async ([, [shell, file, profile, line]], { skip }) => {
      skip(!shell);
      const server = await ModelServer.start();
      onTestFinished(() => server.stop());
      const scratch = Object.assign(scratchForTest(), { shell });
      scratch.settings({ permissionMode: 'allow', ...server.settings() });
      scratch.write(`home/${file}`, `${profile}\n`);
      program(scratch, 'home/bin/codex-acp');
      const { window, lookAgain, isFound } = await launch(where, scratch);

      await lookAgain();
      expect([isFound('codex'), isFound('qwen')]).toEqual([true, false]);
      expect(await outputOf(window, line)).toMatch(/^(Welcome\n)?bear\n$/);
      const [told] = await results(
        { server, window },
        { call: 'shell', input: { command: 'for w in $WORD; do echo "$((6 * 7)) $w"; done' } },
      );
      expect(told).toMatch(/^42 pear\n/);
    },
  );

  test('a session has its folder’s variables: the profile’s, and direnv’s once they are allowed', async () => {
    const scratch = scratchForTest();
    scratch.write('home/.bash_profile', '[ -f .nvmrc ] && export PATH=$HOME/$(cat .nvmrc):$PATH');
    scratch.write('orchard/.nvmrc', 'v22');
    program(scratch, 'home/v22/uname', 'echo 22');
    scratch.write('orchard/.envrc', 'touch loaded; export WORD="a\nb"; unset LANG');
    const direnv = (verb) =>
      execFileSync('direnv', [verb], { cwd: scratch.project, env: scratch.environment });
    const { window } = await launch(where, scratch, { own: { TERM: 'xterm' } });
    const look = () => outputOf(window, 'echo "$(uname) $WORD $LANG"');

    expect([await look(), await look()]).toEqual(Array(2).fill('22  C.UTF-8\n'));
    expect(fs.existsSync(path.join(scratch.project, 'loaded'))).toBe(false);
    expect(window.texts('notice')).toEqual([expect.stringContaining('direnv allow')]);
    direnv('allow');
    expect(await look()).toBe('22 a\nb \n');
    scratch.write('orchard/.envrc', 'export WORD=edited');
    fs.utimesSync(path.join(scratch.project, '.envrc'), 2e9, 2e9);
    expect(await look()).toBe('22  C.UTF-8\n');
    expect(window.texts('notice')).toHaveLength(2);
  });

  test('Look again runs the profile again', async () => {
    const scratch = scratchForTest();
    const { lookAgain, isFound } = await launch(where, scratch);
    program(scratch, 'home/bin/codex-acp');
    await lookAgain();
    expect(isFound('codex')).toBe(false);
    scratch.write('home/.bash_profile', exported);
    await lookAgain();
    expect(isFound('codex')).toBe(true);
  });
});

test('a new worktree’s profile sees that worktree’s files', async () => {
  const scratch = scratchForTest();
  scratch.write('home/.bash_profile', '[ -f .nvmrc ] && export VERSION=$(cat .nvmrc)');
  sh(scratch, `echo 22 > .nvmrc; ${commitAll}`);
  const { window } = await launch('here', scratch);
  chooseWorktree(window);
  expect(await outputOf(window, 'echo $VERSION; git rev-parse --git-dir')).toMatch(
    /^22\n.*worktrees/,
  );
});

test('a slow profile is waited for, and a command that is stopped meanwhile never runs', async () => {
  const scratch = scratchForTest();
  scratch.write(
    'home/.bash_profile',
    `[ -f slow ] && { touch reading; until [ -e go ]; do sleep 0.02; done; }; ${exported}`,
  );
  scratch.write('orchard/slow', '');
  const { window } = await launch('here', scratch);
  await window.send('!touch ran');
  await until(() => fs.existsSync(path.join(scratch.project, 'reading')));
  await window.stop();
  scratch.write('orchard/go', '');
  expect(await outputOf(window, 'echo $WORD; ls')).toBe('pear\ngo\nreading\nslow\n');
});

test('a profile that hangs is ended and reported, and commands still run', async () => {
  const scratch = scratchForTest();
  scratch.write('home/.bash_profile', `echo $$ > ${scratch.project}/hung; sleep 600`);
  const { main, window, lookAgain } = await launch('here', scratch, { timeoutMs: 1000 });
  await lookAgain();
  expect(main.parts.agents.setup().problems).toEqual([
    expect.stringContaining('did not finish within 1 s'),
  ]);
  expect(await outputOf(window, 'echo on')).toBe('on\n');
  await until(() => !isAlive(scratch.pidIn('hung')));
});

test.each([
  [{}, 'profile'],
  [{ TERM: 'xterm' }, 'given'],
])('started with %j, the SSH agent is the %s one', async (more, expected) => {
  const scratch = scratchForTest();
  scratch.write('home/.bash_profile', 'export SSH_AUTH_SOCK=profile; unset SECRET');
  const read = loginEnvironment({
    ...scratch.environment,
    SSH_AUTH_SOCK: 'given',
    SECRET: 'a',
    ...more,
  });
  const { SSH_AUTH_SOCK, SECRET } = await read(undefined, expect.fail);
  expect([SSH_AUTH_SOCK, SECRET]).toEqual([expected, undefined]);
});

test.runIf(process.env.TEST_PWSH)(
  'PowerShell runs a line as typed, and gives its exit code',
  async () => {
    const scratch = scratchForTest();
    const environment = {
      ...scratch.environment,
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
      DOTNET_ROOT: path.resolve(process.env.TEST_PWSH, '../../lib/dotnet'),
    };
    const host = new LocalHost(scratch.data, async () => environment);
    const run = (line) => host.run(inPowerShell(process.env.TEST_PWSH, line), scratch.project);
    const { output, code } = await run(`echo "é梨 $(6 * 7)"; sh -c 'exit 3' # and a comment`);
    expect([String(output), code, (await run('no-such-command')).code]).toEqual(['é梨 42\n', 3, 1]);
    expect(unwrapCommand(`pwsh -Command "${inPowerShell('', 'npm start').args.at(-1)}"`)).toBe(
      'npm start',
    );
  },
);

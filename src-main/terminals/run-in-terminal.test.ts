import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sh } from '../../testing/folders';
import { launch, until } from '../../testing/in-process';
import { identity, pushAll, reviewer } from '../../testing/review';
import { ShownTerminal } from '../../testing/terminals';
import { launchIn } from '../../testing/undo';

/** Takes the offer of the last failed git action. */
async function repeatInTerminal(window) {
  const { terminals } = window.stores;
  const count = terminals.state.getState().tabs.length;
  await terminals.repeatGitAction(
    window.items.findLast((item) => item.needsTerminal).needsTerminal,
  );
  const { id } = await until(() => terminals.state.getState().tabs[count]);
  expect(terminals.state.getState().shown[terminals.folderId]).toBe(id);
  return new ShownTerminal(window);
}

const lockedKey = `ssh-keygen -q -t ed25519 -N 'open sesame' -f ../key
  git config gpg.format ssh; git config user.signingKey "$PWD/../key"; git config commit.gpgSign true`;

describe.each(['local', 'ssh'])('%s', (where) => {
  test('a commit with a locked key asks in a terminal, and takes only the ticked files', async () => {
    const { window, scratch } = await launchIn(
      `${identity}; echo a > a; ${pushAll}; echo 1 >> a; touch '*' other; ${lockedKey}`,
      { where },
    );
    await window.turn('!true');
    await reviewer(window).commit(['a', '*'], 'Ripen');
    expect(window.texts('notice').at(-1)).toContain('The signing key may be locked');

    const prompt = await repeatInTerminal(window);
    await prompt.shows(/passphrase/);
    prompt.type('open sesame\r');
    await prompt.reaches('ended');
    await window.quiet();
    expect(sh(scratch, 'git show --format=%s --name-only')).toBe('Ripen\n\n*\na\n');
    expect(sh(scratch, 'git cat-file commit HEAD; git status --short')).toMatch(
      /SSH SIGNATURE.*\n\?\? other\n$/s,
    );
    expect(prompt.text).not.toContain('sesame');
  });
});

test('a commit is not repeated in a terminal once its files have changed', async () => {
  const { window, scratch } = await launchIn(
    `${identity}; echo a > a; ${pushAll}; echo 1 >> a; ${lockedKey}`,
  );
  await window.turn('!true');
  await reviewer(window).commit(['a'], 'Ripen');
  sh(scratch, 'echo unseen >> a');
  await window.stores.terminals.repeatGitAction(
    window.items.findLast((item) => item.needsTerminal).needsTerminal,
  );
  await window.quiet();
  expect(window.operations('failed')[0].failure.message).toContain('a has changed');
  expect(window.stores.terminals.state.getState().tabs).toEqual([]);
});

test('a push asks for its password in a terminal, and Stop ends the prompt', async () => {
  const passwords = [];
  const server = http.createServer(({ headers: { authorization } }, response) => {
    if (authorization) passwords.push(atob(authorization.slice('Basic '.length)));
    response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { window } = await launchIn(
    `${identity}; echo a > a; ${pushAll}; git remote set-url origin http://me@127.0.0.1:${server.address().port}/pears`,
  );
  await window.turn('!true');
  await reviewer(window).run('push');

  const first = await repeatInTerminal(window);
  await first.shows(/Password for/);
  first.type('hunter2\r');
  await first.reaches('ended');
  await window.quiet();
  expect(passwords).toContain('me:hunter2');

  const second = await repeatInTerminal(window);
  await second.shows(/Password for/);
  await window.stop();
  expect(window.session.status).toBe('stopped');
  await second.reaches('ended');
  expect(second.tab.programs).toEqual([]);
});

test('a sign-in that succeeds sends the waiting message once, and one that fails does not', async () => {
  const { window, agent } = await launch();
  const login = { command: 'sh', args: ['-c', 'printf "Code: "; read -r code; [ "$code" = 42 ]'] };
  agent.plan({ signIn: [{ id: 'cli', name: 'Log in', _meta: { 'terminal-auth': login } }] });
  await window.turn('Ripen the pears');
  const [failed] = window.operations('failed');
  const signIn = async (code) => {
    await window.stores.terminals.signIn(failed, 'cli', window.editor.content.profile);
    const prompt = new ShownTerminal(window);
    await prompt.shows(/^Code:/m);
    return () => (prompt.type(`${code}\r`), prompt.reaches('ended'));
  };

  await (
    await signIn(41)
  )();
  expect(window.operations('failed')).toEqual([failed]);
  agent.plan({ signIn: null });
  for (const finish of [await signIn(42), await signIn(42)]) await finish();
  await until(() => window.texts('assistant').length > 0);
  await window.quiet();
  expect(agent.prompts).toHaveLength(1);
});

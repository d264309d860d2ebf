import fs from 'node:fs';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { expect, test } from './support/real-agent';

test('Claude Code and Codex edit one file at once in two worktrees, and both results are applied', async ({
  install,
  holdfast,
  scratch,
  model,
}) => {
  sh(scratch, `seq 9 > list; ${commitAll}`);
  const before = contentsOf(scratch.project);
  const tasks = [
    { agent: install('claude', { permissionMode: 'allow' }), message: 'Name the first', line: 1 },
    { agent: install('codex', { permissionMode: 'allow' }), message: 'Name the last', line: 9 },
  ];
  const app = await holdfast.openProject();
  const open = async (message) => {
    await app.sessions.nth(message === 'Name the first' ? 1 : 0).click();
    await expect(app.sent(message)).toBeVisible();
  };

  // Each edits, and then waits until the other has too.
  const edited = 'for folder in ~/.holdfast/worktrees/*; do grep named $folder/list; done | wc -l';
  for (const { agent, message, line } of tasks) {
    const command = `sed -i ${line}s/.*/named/ list; until [ $(${edited}) = 2 ]; do sleep 0.1; done; echo "saw $(grep -c named list)"`;
    model.on(message, agent.configuration.shell(command));
    await app.pick('Works in', 'New worktree');
    await app.pick('Agent', agent.configuration.name);
    await app.send(message);
    await expect(app.status).not.toHaveText('Starting');
    await expect(app.sent(message)).toBeVisible();
    await app.button('New session').click();
  }
  for (const { agent, message } of tasks) {
    await open(message);
    await agent.finish(app, message);
    await expect(app.changes).toHaveText([/list\+1−1/]);
    expect(JSON.stringify(model.rawRequest(message))).toContain('saw 1');
  }
  expect(contentsOf(scratch.project)).toEqual(before);

  await app.button('Changes').click();
  for (const { message } of tasks) {
    await open(message);
    await app.panel.getByRole('button', { name: 'Apply to project' }).click();
    await app.page
      .getByRole('dialog', { name: 'Apply changes' })
      .getByRole('button', { name: 'Apply' })
      .click();
    await expect(app.transcript).toContainText('You applied list to the project');
  }
  expect(fs.readFileSync(`${scratch.project}/list`, 'utf8')).toMatch(/^named\n2\n.*8\nnamed\n$/s);
});

for (const id of ['claude', 'codex'] as const) {
  test(`${id} resumes its own session in a worktree that was archived`, async ({
    install,
    holdfast,
    scratch,
  }) => {
    sh(scratch, `touch list; ${commitAll}`);
    const agent = install(id, { permissionMode: 'allow' });
    const app = await holdfast.openProject();
    await app.pick('Works in', 'New worktree');
    await agent.reply(app, 'Name a tree', 'A medlar.');
    for (const [action, count] of [
      ['Archive', 0],
      ['Unarchive', 1],
    ] as const) {
      await app.button('Actions').click();
      await app.choose(action);
      await expect
        .poll(() => fs.readdirSync(`${scratch.home}/.holdfast/worktrees`).length)
        .toBe(count);
    }
    await agent.reply(app, 'Name a shrub', 'A gooseberry.');
    agent.expectHistory('Name a shrub', { user: ['Name a tree'], assistant: ['A medlar.'] });
  });
}

import { sh } from '../../testing/folders';
import { identity, pushAll } from '../../testing/review';
import { expect, test } from './support/real-agent';

const writingCue = 'Write the commit message for the change below';
const conflictCue = 'Resolve each conflict so that the purpose of both sides is kept';

test('three agents’ worktrees land by Merge, by push and after a conflict, while main moves', async ({
  install,
  holdfast,
  scratch,
  model,
}) => {
  sh(
    scratch,
    `${identity}; echo 'days > 30' > ripeness; echo Orchard > README.md; ${pushAll}
     git clone -q ../origin ../colleague; echo Unfinished >> README.md; echo Mine > notes`,
  );
  const [claude, codex, pi] = (['claude', 'codex', 'pi'] as const).map((id) =>
    install(id, { permissionMode: 'allow' }),
  );
  const app = await holdfast.openProject();
  const stands = app.page.getByRole('status', { name: 'Where the branch stands' });
  const rowOf = (branch: string) => app.sessions.locator('..').filter({ hasText: branch });
  const press = (name: string) => app.panel.getByRole('button', { name, exact: true }).click();
  const confirm = (name: string) => app.confirm(app.panel, name);

  async function takeOtherStep(step: string) {
    await press('Other steps');
    await app.choose(step);
  }

  async function commitWithWrittenMessage(branch: string, message: string, addedLine: string) {
    model.on(writingCue, { say: message });
    await rowOf(branch).getByRole('link').click();
    await expect(stands).toContainText('1 file uncommitted');
    await press('Commit');
    await app.button('Write the message').click();
    await expect(app.field('Commit message')).toHaveValue(message);
    expect(model.request(writingCue).user).toContain(addedLine);
    await app.dialog.getByRole('button', { name: 'Commit', exact: true }).click();
    await expect(app.transcript).toContainText('Committed 1 file');
    await expect(app.transcript).not.toContainText(writingCue);
  }

  for (const [agent, message, command] of [
    [claude, 'Plant a pear', 'echo Conference > pears'],
    [codex, 'Plant a plum', 'echo Victoria > plums'],
    [pi, 'Count the last day', `echo 'days >= 30' > ripeness`],
  ] as const) {
    if (agent !== claude) await app.button('New session').click();
    await app.pick('Works in', 'New worktree');
    await app.pick('Agent', agent.configuration.name);
    await agent.call(app, message, agent.configuration.shell(command));
  }
  sh(
    scratch,
    `cd ../colleague; echo 'days > 28' > ripeness; git commit -qam 'Pick earlier'; git push -q`,
  );

  await test.step('Pi resolves a conflict with the colleague’s commit', async () => {
    await app.button('Changes').click();
    await confirm('Commit');
    await expect(stands).toHaveText('1 commit');
    await takeOtherStep('Update branch');
    await press('Resolve with the agent');
    await expect(app.message).toHaveValue(/- ripeness/);
    model.on(conflictCue, pi.configuration.shell(`echo 'days >= 28' > ripeness`));
    await app.message.press('Enter');
    await pi.finish(app, conflictCue);
    await press('Continue');
    await expect(stands).toHaveText('2 commits');
    await confirm('Merge');
    await expect(stands).toHaveText('Merged into main');
  });

  await test.step('Claude Code’s branch is merged', async () => {
    await commitWithWrittenMessage('plant-a-pear', 'Add a Conference pear', 'Conference');
    await expect(stands).toHaveText('1 commit · 3 behind main');
    await confirm('Merge');
    await expect(app.button('Archive the session')).toBeVisible();
  });

  await test.step('Codex’s branch is pushed', async () => {
    await commitWithWrittenMessage('plant-a-plum', 'Add a Victoria plum', 'Victoria');
    await expect(stands).toHaveText('1 commit · 5 behind main');
    await takeOtherStep('Push');
    await expect(rowOf('plant-a-plum')).toContainText('Pushed');
  });

  await expect(rowOf('plant-a-pear')).toContainText('Merged');
  await expect(rowOf('count-the-last-day')).toContainText('Merged');
  await expect(app.sessions).toHaveCount(3);
  expect(sh(scratch, 'git status --short; cat README.md notes pears ripeness')).toBe(
    ' M README.md\n?? notes\nOrchard\nUnfinished\nMine\nConference\ndays >= 28\n',
  );
  expect(sh(scratch, `git -C ../origin branch --format='%(refname:short) %(subject)'`)).toBe(
    'holdfast/plant-a-plum Add a Victoria plum\nmain Pick earlier\n',
  );
});

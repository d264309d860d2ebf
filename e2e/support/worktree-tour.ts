// The worktrees' part of the tour.
import { expect } from './app';
import { commitAll, sh } from '../../testing/folders';

export async function worktreeTour({ holdfast, scratch, agent }, visit) {
  sh(
    scratch,
    `mkdir src; seq 30 > src/ripeness.ts; seq 3 > notes.md; printf '.env\ndata\n' > .gitignore
     ${commitAll}; git branch -M main; git branch release`,
  );
  scratch.settings({
    projects: { [scratch.project]: { setup: 'echo Listening on $HOLDFAST_PORT' } },
  });
  agent.on('Count the apples', { say: 'Counting.' }, { untilCancelled: true });
  const task = 'Pears are ripe on day thirty, not the day after';
  const work = `sed -i '1s/.*/day 30/' src/ripeness.ts notes.md; touch src/basket.ts .env; mkdir data; seq 99999 > data/db`;
  agent.on(task, { work }, { say: 'Done.' });

  const app = await holdfast.openProject();
  await app.send('Count the apples');
  await expect(app.status).toHaveText('Running');
  await app.button('New session').click();
  await expect(
    app.page.getByText('“Count the apples” is running in the project folder'),
  ).toBeVisible();
  await visit(app, 'worktree-offer');

  await app.button('Use a worktree').click();
  await app.button('Works in: New worktree').click();
  await expect(app.page.getByRole('menuitemradio', { name: 'release' })).toBeVisible();
  await visit(app, 'works-in');
  await app.page.keyboard.press('Escape');

  await app.send(task);
  await expect(app.changes).toBeVisible();
  await app.sessions.filter({ hasText: 'apples' }).click();
  await app.button('Stop').click();
  await expect(app.status).toHaveText('Stopped');
  sh(scratch, `sed -i '30s/.*/mine/' src/ripeness.ts; echo mine > notes.md`);
  await app.sessions.filter({ hasText: 'Pears' }).click();
  await app.button('Changes').click();
  await expect(app.diffs).toBeVisible();
  await visit(app, 'worktree');

  await app.button('Apply to project').click();
  await expect(app.dialog.getByRole('checkbox', { checked: true, name: /\./ })).toHaveCount(3);
  await visit(app, 'apply');
  await app.button('Apply').click();
  await app.conflicts.getByRole('button', { name: 'Done' }).click();
  await expect(app.transcript).toContainText('You applied 2 files to the project');
  await app.button('Changes').click();

  await app.send('!sleep 600 &');
  await expect(app.button('Stop process')).toBeVisible();
  await app.button('Actions').click();
  await app.choose('Archive');
  await expect(app.dialog.getByRole('list', { name: 'Still running' })).toContainText('sleep 600');
  await visit(app, 'worktree-in-use');
  await app.button('Remove').click();
  await expect(app.dialog.getByRole('list', { name: 'Not stored' })).toContainText('data575 KB');
  await visit(app, 'worktree-removal');
  await app.button('Keep the folder').click();

  await app.button('Settings').click();
  await app.page.getByRole('tab', { name: 'Projects' }).click();
  await expect(app.dialog.getByRole('listitem')).toContainText('KB');
  await visit(app, 'settings-worktrees');
}

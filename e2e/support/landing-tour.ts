import { commitAll, sh } from '../../testing/folders';
import { identity } from '../../testing/review';
import { expect } from './app';

/** A branch that is behind, its update with a conflict, Merge, and a commit from a draft. */
export async function landingTour({ holdfast, scratch, agent }, visit) {
  scratch.write('orchard/ripeness.js', 'export const isRipe = (days) => days > 30;\n');
  sh(scratch, `${identity}; echo Pears > README.md; ${commitAll}`);
  const app = await holdfast.openProject();
  const stands = app.page.getByRole('status', { name: 'Where the branch stands' });
  await app.pick('Works in', 'New worktree');
  agent.on(
    'Count the thirtieth day',
    { edit: 'ripeness.js', from: '> 30', to: '>= 30' },
    { say: 'Done.' },
  );
  await app.send('Count the thirtieth day');
  await app.button('Review').click();
  await app.panel.getByRole('button', { name: 'Commit' }).click();
  await app.dialog.getByRole('button', { name: 'Commit' }).click();
  await expect(app.transcript).toContainText('Committed 1 file');

  sh(
    scratch,
    'sed -i s/30/28/ ripeness.js; git commit -qam "Pick two days earlier"; echo Plums >> README.md',
  );
  await expect(stands).toHaveText('1 commit · 1 behind main · conflicts in 1 file', {
    timeout: 15_000,
  });
  await visit(app, 'branch-behind');
  await app.button('Update branch').click();
  await expect(app.button('Resolve with the agent')).toBeEnabled();
  await visit(app, 'update-conflict');
  await app.button('Resolve conflicts').click();
  await app.conflicts
    .getByRole('textbox', { name: 'Result' })
    .fill('export const isRipe = (days) => days >= 28;');
  await app.conflicts.getByRole('button', { name: 'Done' }).click();
  await app.button('Continue').click();
  await expect(stands).toHaveText('2 commits');
  await expect(app.message).toBeFocused();

  await app.button('Merge').click();
  await app.dialog.getByRole('checkbox').check();
  await expect(app.field('Commit message')).toBeVisible();
  await visit(app, 'merge');
  await app.dialog.getByRole('button', { name: 'Merge' }).click();
  await expect(app.button('Archive the session')).toBeVisible();
  expect(sh(scratch, 'git status --short; git log -1 --format=%s; cat ripeness.js')).toBe(
    ' M README.md\nCount the thirtieth day\nexport const isRipe = (days) => days >= 28;\n',
  );
  await visit(app, 'merged');

  await app.button('Archive the session').click();
  await expect(app.message).toBeFocused();
  await app.page.keyboard.press('Control+N');
  await expect(stands).toHaveText('1 file uncommitted');
  await app.panel.getByRole('button', { name: 'Commit' }).click();
  await app.field('Commit message').fill('Mention plums');
  await app.dialog.getByRole('button', { name: 'Commit' }).click();
  await expect(app.page.getByRole('group', { name: 'Git action' })).toContainText(
    'Committed 1 file',
  );
  await visit(app, 'draft-commit');
}

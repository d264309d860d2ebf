import { commitAll, sh } from '../../testing/folders';
import { identity } from '../../testing/review';
import { expect } from './app';

/** Choosing a check, a false claim that it catches, the search for the turn, and a pass after the undo. */
export async function checksTour({ holdfast, scratch, agent }, visit) {
  scratch.write('orchard/Makefile', 'test:\n\t@sh test.sh\nlint:\n\t@true\n');
  scratch.write(
    'orchard/test.sh',
    'grep -q "> 30" ripeness.js && echo "ok: day 30 is not ripe" || { echo "not ok: day 30 is ripe"; exit 1; }\n',
  );
  scratch.write('orchard/ripeness.js', 'export const isRipe = (days) => days > 30;\n');
  sh(scratch, `${identity}; ${commitAll}`);
  const app = await holdfast.openProject();
  const check = app.page.getByRole('status', { name: 'Check', exact: true });
  await expect(check).toHaveText('Not checked');
  await app.button('Run check').click();
  await expect(app.field('Check command')).toHaveValue('make test');
  await app.field('Check command').fill('sh test.sh');
  await app.dialog.getByRole('checkbox').check();
  await visit(app, 'choose-check');
  await app.dialog.getByRole('button', { name: 'Run check' }).click();
  await expect(check).toHaveText('Passed');

  agent.on(
    'Count the thirtieth day',
    { edit: 'ripeness.js', from: '> 30', to: '>= 30' },
    { say: 'Done. All tests pass.' },
  );
  await app.send('Count the thirtieth day');
  await expect(check).toHaveText('Failed');
  await expect(app.changes).toContainText('Failed');
  await visit(app, 'check-failed');
  await app.button('Output').click();
  await expect(app.dialog).toContainText('not ok: day 30 is ripe');
  await visit(app, 'check-output');
  await app.page.keyboard.press('Escape');
  await app.button('Fix').click();
  await expect(app.message).toHaveValue(/not ok: day 30 is ripe/);
  await app.message.clear();

  await app.button('Find the turn that broke it').click();
  const search = app.page.getByRole('group', { name: 'The turn that broke the check' });
  await expect(search).toContainText('first fails after the turn “Count the thirtieth day”');
  await visit(app, 'check-search');
  await app.confirm(search, 'Undo');
  await expect(check).toHaveText('Passed');
  sh(scratch, 'echo Pears > README.md');
  await expect(check).toHaveText('Changed since');

  await app.page.keyboard.press('Control+D');
  await app.button('Commit').click();
  await app.dialog.getByRole('checkbox', { name: 'README.md' }).check();
  await app.dialog.getByRole('button', { name: 'Run check' }).click();
  await expect(app.dialog).toContainText('The check passed on exactly these files.');
  await app.button('Cancel').click();
  await expect(app.transcript).toContainText('Changed since it failed at');
}

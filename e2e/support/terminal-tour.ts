import { commitAll, sh } from '../../testing/folders';
import { expect } from './app';

/** The Run menu, a running Run command, a shell with find, and the question before closing. */
export async function terminalTour({ holdfast, scratch }, visit) {
  scratch.write('orchard/Procfile', 'dev: python3 -u -m http.server 0 --bind 127.0.0.1\n');
  scratch.write('orchard/Makefile', 'test:\n\tsh test.sh\n');
  scratch.write('orchard/src/ripeness.js', 'export const isRipe = (days) => days > 30;\n');
  scratch.write('home/.bash_profile', String.raw`PS1='\[\e[32m\]\W\[\e[0m\] \$ '`);
  sh(scratch, `${commitAll}; sed -i 's/> 30/>= 30/' src/ripeness.js`);
  const app = await holdfast.openProject();
  await app.turn('Count the thirtieth day as ripe');

  await app.button('Run').click();
  await expect(app.page.getByRole('menuitem', { name: 'make test' })).toBeVisible();
  await visit(app, 'run-menu');
  await app.page.getByRole('menuitem', { name: /http.server/ }).click();
  await expect(app.button(/^Running: dev :\d+/)).toBeVisible();
  await visit(app, 'run');

  await app.button('New terminal').click();
  await app.page.keyboard.type('git add -p\n');
  await expect(app.screen).toContainText('Stage this hunk');
  await expect(app.terminal.getByRole('tab', { name: 'git' })).toBeVisible();
  await visit(app, 'terminal');

  await app.button('Find in the terminal').click();
  await app.page.keyboard.type('days');
  await expect(app.terminal.getByRole('search')).toContainText('of 4');
  await visit(app, 'terminal-find');

  await app.terminal.getByRole('tab', { name: 'git' }).press('Delete');
  await expect(app.dialog).toContainText('git add -p');
  await visit(app, 'terminal-close');
}

import { sh } from '../../testing/folders';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

test('Claude Code’s work is reviewed, commented on, partly reverted, committed and pushed', async ({
  install,
  holdfast,
  scratch,
  model,
}) => {
  const { read, edit, shell } = configurations.claude;
  const agent = install('claude', { permissionMode: 'allow' });
  sh(
    scratch,
    `git init -qb main; git config user.name Tests; git config user.email tests@holdfast.invalid
     seq -f 'const pear%g = 1;' 60 > pears.ts; echo old > notes.md; git add -A; git commit -qm Start
     git init -q --bare ../origin; git remote add origin ../origin; git switch -qc ripe`,
  );
  const file = `${scratch.project}/pears.ts`;
  const first = await holdfast.openProject();
  await agent.call(first, 'Ripen the pears', read(file));
  await agent.call(first, 'Ripen the fifth', edit(file, 'pear5 = 1', 'pear5 = 30'));
  await agent.call(first, 'Ripen the last but ten', edit(file, 'pear50 = 1', 'pear50 = 99'));
  await agent.call(first, 'Tidy up', shell('rm notes.md; echo "export {};" > basket.ts'));

  await first.button('Changes').click();
  await expect(first.diffs.getByRole('checkbox', { name: 'Viewed' })).toHaveCount(3);
  await first.button('Comment on line 5').click();
  await first.page.keyboard.type('Why thirty?');
  await agent.reply(first, 'See my comment', 'A pear takes thirty days.');
  expect(JSON.stringify(model.rawRequest('See my comment'))).toMatch(
    /pears\.ts, line 5.*const pear5 = 30;.*Why thirty\?/,
  );

  await first.button('Revert hunk').last().click();
  await expect(first.diffs).not.toContainText('pear50');
  await first.button('Commit').click();
  const message = first.dialog.getByRole('textbox', { name: 'Commit message' });
  await expect(message).toHaveValue(
    await first.page.getByRole('heading', { level: 1, includeHidden: true }).textContent(),
  );
  await message.fill('Ripen the fifth pear');
  await first.dialog.getByRole('button', { name: 'Commit' }).click();
  await expect(first.transcript).toContainText('Committed 3 files');
  await first.kill();

  const app = await holdfast.open();
  await expect(app.button('Push')).toBeEnabled();
  expect(sh(scratch, 'git log --format=%s; git -C ../origin for-each-ref')).toBe(
    'Ripen the fifth pear\nStart\n',
  );
  await app.button('Push').click();
  await expect(app.transcript).toContainText('Pushed to origin/ripe');
  expect(sh(scratch, 'cd ../origin; git show --format=%s --numstat ripe')).toBe(
    'Ripen the fifth pear\n\n1\t0\tbasket.ts\n0\t1\tnotes.md\n1\t1\tpears.ts\n',
  );
  expect(
    sh(
      scratch,
      'git reflog ripe --format=%gs | grep -c commit; git reflog origin/ripe | wc -l; git status -s',
    ),
  ).toBe('1\n1\n');
});

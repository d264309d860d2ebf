import { commitAll, sh } from '../../testing/folders';
import { expect } from './app';

const source = `import { daysSince } from './calendar';

// A pear is picked hard, and ripens in the store.
export function isRipe(pear: Pear, today = new Date()): boolean {
  const days = daysSince(pear.pickedAt, today);
  if (pear.variety === 'Comice') return days > 30;
  return days > 14;
}

export function describe(pear: Pear): string {
  return isRipe(pear) ? 'Ready to eat' : 'Not yet';
}
`;

/** Open file, the editor with a comment and find, a search, a sent comment, and a save that clashes. */
export async function filesTour({ holdfast, scratch, agent }, visit) {
  scratch.write('orchard/src/ripeness.ts', source);
  scratch.write(
    'orchard/src/calendar.ts',
    'export const daysSince = (from, to) => (to - from) / 864e5;\n',
  );
  scratch.write('orchard/README.md', '# Orchard\n\nTells when a **pear** is ripe.\n');
  sh(scratch, commitAll);
  const app = await holdfast.openProject();
  agent.on('When is a pear ripe?', {
    say: 'After more than 14 days in the store, or 30 for Comice.',
  });
  await app.turn('When is a pear ripe?', '30 for Comice');
  const { keyboard } = app.page;
  await keyboard.press('Control+P');
  await expect(app.dialog.getByRole('option')).toHaveCount(3);
  await visit(app, 'open-file');
  await app.dialog.getByRole('combobox').fill('ripe:7');
  await keyboard.press('Enter');
  await expect(app.editor).toBeFocused();
  await keyboard.press('Control+Shift+M');
  await app.comment.fill('Fourteen days should count as ripe.');
  await app.editor.press('Control+F');
  await keyboard.type('days');
  await visit(app, 'editor');
  await keyboard.press('Escape');

  agent.on(
    'Please fix this',
    { edit: 'src/ripeness.ts', from: '> 14', to: '>= 14' },
    { say: 'Fixed.' },
  );
  await app.send('Please fix this');
  await expect(app.files.getByRole('article')).toContainText('Changed since');
  await app.field('Search in files').fill('days');
  await expect(app.files.getByRole('tree', { name: 'Matches' })).toBeVisible();
  await visit(app, 'file-search');

  await app.openFile('ripe:6');
  await expect(app.editor).toBeFocused();
  await keyboard.press('End');
  await keyboard.type(' // Comice needs a cold month');
  agent.on('Add Bosc', {
    edit: 'src/ripeness.ts',
    from: "=== 'Comice'",
    to: "=== 'Comice' || pear.variety === 'Bosc'",
  });
  await app.send('Add Bosc');
  await expect(app.changes).toHaveCount(2);
  await app.files.getByRole('button', { name: 'Save' }).click();
  await app.conflicts.getByRole('button', { name: 'Keep both' }).click();
  await visit(app, 'conflicts');
  await app.conflicts.getByRole('button', { name: 'Done' }).click();

  await app.page.getByRole('tab', { name: 'Changes' }).click();
  await app.diffs.locator('.diff-line', { hasText: '>= 14' }).hover();
  await visit(app, 'sent-comment');
}

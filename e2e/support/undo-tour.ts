import { expect } from './app';
import { commitAll, sh } from '../../testing/folders';
import { identity } from '../../testing/review';

const fileBoxes = (app) => app.dialog.getByRole('group', { name: 'Files' }).getByRole('checkbox');

export async function undoTour({ holdfast, scratch }, visit) {
  sh(
    scratch,
    `mkdir src; seq 40 > src/ripeness.js; seq 9 > src/harvest.js; echo old > notes.md; echo dist > .gitignore; ${commitAll}`,
  );
  const app = await holdfast.openProject();
  await app.turn('Tidy up the orchard');
  const command = '!sed -i 3,5d src/*.js; rm notes.md; seq 12 > src/basket.js; mkdir dist';
  await app.send(command);
  await expect(app.changes).toBeVisible();
  await visit(app, 'changed-files');
  sh(scratch, 'sed -i 30d src/ripeness.js; sed -i 3d src/harvest.js');
  await app.button('Undo').click();
  await expect(fileBoxes(app)).toHaveCount(5);
  await visit(app, 'undo');
  await app.dialog.getByRole('button', { name: 'Undo' }).click();
  await app.conflicts.getByRole('button', { name: 'Done' }).click();
  await expect(app.button('Redo')).toBeVisible();
  await visit(app, 'undone');
  await app.confirm(app.changes, 'Redo');

  await app.sent(command).getByRole('button', { name: 'Rewind' }).click();
  await expect(fileBoxes(app)).toHaveCount(5);
  await visit(app, 'rewind');
  await app.dialog.getByRole('button', { name: 'Rewind' }).click();
  await app.conflicts.getByRole('button', { name: 'Done' }).click();
  await app.button(/rewound/).click();
  await expect(app.changes).toBeVisible();
  await visit(app, 'rewound');
  await app.page.keyboard.press('Control+,');
  await app.page.getByRole('tab', { name: 'Checkpoints' }).click();
  await expect(app.field('Take checkpoints in orchard')).toBeChecked();
  await visit(app, 'settings-checkpoints');
}

/** A turn that the user edits during, which takes that edit back and leaves a merge unfinished. */
export async function attributionTour({ holdfast, scratch, agent }, visit) {
  sh(
    scratch,
    `${identity}; seq -f 'row %g' 30 > rows.txt; echo 29 > days.txt; ${commitAll}; git checkout -qb side
    echo 30 > days.txt; git commit -qam Side; git checkout -q -; echo 31 > days.txt; git commit -qam Main`,
  );
  agent.on(
    'Merge the side branch',
    { command: "sed -i 's/^row 2$/pears/; s/plums/row 25/' rows.txt", asks: true },
    { command: 'git merge side' },
    { work: 'date > "re""port.txt"' },
    { say: 'The merge has a conflict in `days.txt`.' },
  );
  const app = await holdfast.openProject();
  await app.send('Merge the side branch');
  await expect(app.permission).toBeVisible();
  sh(scratch, "sed -i 's/^row 25$/plums/' rows.txt; echo mine > ideas.md");
  await app.permission.getByRole('button', { name: 'Allow' }).first().click();
  await expect(app.changes).toContainText('merge left unfinished');
  await app.button(/^You or another program edited 1 file/).click();
  await visit(app, 'others-changes');

  await app.changes.getByRole('button', { name: 'Undo' }).click();
  await expect(app.dialog.getByRole('checkbox', { name: 'Abort the merge' })).toBeChecked();
  await visit(app, 'undo-uncertain');
  await app.page.keyboard.press('Escape');
  await app.button('Keep mine').click();
  await expect(app.button('Keep mine')).toBeHidden();
  expect(sh(scratch, 'grep -v ^row rows.txt')).toBe('pears\nplums\n');
}

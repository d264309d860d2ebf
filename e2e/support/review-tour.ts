// The Changes panel's part of the tour.
import { expect } from './app';
import { commitAll, sh } from '../../testing/folders';
import { png } from '../../testing/png';

const ripeness = `import { daysBetween } from './calendar';

/** How many days a pear takes from picking to the table. */
const ripeningDays = 30;

export interface Pear {
  readonly variety: string;
  readonly pickedOn: Date;
}

export function isRipe(pear: Pear, today: Date): boolean {
  return daysBetween(pear.pickedOn, today) > ripeningDays;
}
${Array.from({ length: 40 }, (_, row) => `\nexport const row${row} = { trees: ${row + 3} };`).join('')}

export function describe(pear: Pear, today: Date): string {
  const state = isRipe(pear, today) ? 'ripe' : 'green';
  return pear.variety + ' is ' + state;
}
`;

const work = `sed -i 's/) > ripeningDays/) >= ripeningDays/; s/pear.variety + .*/[pear.variety, state].join(": ");/' src/ripeness.ts
  mv notes.md HARVEST.md; chmod +x test.sh; cp ../new.png logo.png; seq 50 > package-lock.json
  echo 'export const basket = (pears: number) => Math.ceil(pears / 12);' > src/basket.ts`;

export async function reviewTour({ holdfast, scratch, agent }, visit) {
  scratch.write('orchard/src/ripeness.ts', ripeness);
  scratch.write('orchard/logo.png', png(120, 80));
  scratch.write('new.png', png(160, 80));
  scratch.write('work.sh', work);
  sh(
    scratch,
    `seq 9 > notes.md; echo true > test.sh; ${commitAll}; git branch -M main
     git init -q --bare ../origin; git remote add origin ../origin; git switch -qc day-thirty`,
  );
  agent.on('Where is it?', {
    say: 'The comparison is in src/ripeness.ts:12, and `src/basket.ts` is new.',
  });
  const app = await holdfast.openProject();
  await app.send('!sh ../work.sh');
  await app.button('Review').click();
  await expect(app.diffs.getByRole('img', { name: 'After' })).toBeVisible();
  await visit(app, 'review');

  await app.send('Where is it?');
  await app.transcript.getByRole('link', { name: 'src/ripeness.ts:12' }).click();
  await expect(app.diffs.locator('[data-chosen]')).toContainText('>= ripeningDays');
  await app.page.keyboard.press('c');
  await app.comment.fill('Add a test for day 29, too.');
  await expect(app.attachments).toContainText('1 comment');
  await expect(app.diffs.locator('mark[style]').first()).toBeVisible();
  await visit(app, 'review-comment');

  await app.button('Done').click();
  await app.button('Fill the window').click();
  await app.button('View options').click();
  await app.choose('Side by side');
  await app.choose('Wrap lines');
  await app.page.keyboard.press('Escape');
  await expect(app.page.getByRole('menu')).toBeHidden();
  await visit(app, 'review-split');

  await app.button('Commit').click();
  await expect(app.dialog.getByRole('checkbox')).toHaveCount(7);
  await visit(app, 'commit');
}

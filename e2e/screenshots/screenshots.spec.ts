// `npm run screenshots`: every state, to be looked at, and the pictures in the README and the guide.
import path from 'node:path';
import { expect, projectRoot, test } from '../support/app';
import { prepareSampleTask, sampleRequest } from '../support/sample-task';
import { tours } from '../support/tour';
import { takePictures } from '../support/visits';
import { commitAll, sh } from '../../testing/folders';

/** Smaller than the README's picture, so that the text stays readable in a page of the guide. */
const guideSize = [1040, 680] as const;

async function savePicture(app, name: string) {
  await app.page.mouse.move(0, 0);
  await app.page.screenshot({
    path: path.join(projectRoot, 'docs', 'images', `${name}.png`),
    animations: 'disabled',
  });
}

for (const [name, tour] of Object.entries(tours)) {
  test(name, async ({ holdfast, scratch, agent, server }) => {
    test.slow();
    await tour({ holdfast, scratch, agent, server }, takePictures);
  });
}

test('the README’s picture', async ({ holdfast, scratch, server }) => {
  server.reply({ text: 'It works out how ripe a pear is.' });
  prepareSampleTask(scratch, server);
  const app = await holdfast.openProject();
  await app.resize(1280, 820);
  await app.send('What does this project do?');
  await expect(app.transcript).toContainText('ripe');
  await app.button('New session').click();
  await expect(app.transcript).toBeHidden();

  await app.pick('Permissions', /Allow all/);
  await app.send(sampleRequest);
  await expect(app.transcript).toContainText('The test passes now.');
  await app.button('Review').click();
  await app.button('List of files').click();
  await app.message.fill('Good. Now do the same for apples, and');
  await expect(app.diffs.locator('mark[style]').first()).toBeVisible();
  await savePicture(app, 'overview');
});

test('the guide’s first task', async ({ holdfast, scratch, server }) => {
  prepareSampleTask(scratch, server);
  sh(scratch, `${commitAll}; git branch -M main`);
  const app = await holdfast.openProject();
  await app.resize(...guideSize);
  await app.send(sampleRequest);
  await expect(app.permission).toContainText('days >= 30');
  await savePicture(app, 'permission');

  for (const asked of ['Edit a file', 'sh test.sh', 'orchard: count']) {
    await expect(app.permission).toContainText(asked);
    await app.button('Allow').click();
  }
  await app.button('Review').click();
  await expect(app.diffs.locator('mark[style]').first()).toBeVisible();
  await savePicture(app, 'changes');

  await app.button('Commit').click();
  await expect(app.dialog.getByRole('checkbox', { name: 'src/ripeness.js' })).toBeChecked();
  await savePicture(app, 'commit');
});

/** By tour: the states that the guide shows, each under the state's own name. */
const statesInGuide = {
  'first launch': ['first-launch'],
  'an undo': ['undo'],
  'a review': ['review-comment'],
  'files and conflicts': ['editor'],
  worktrees: ['apply'],
  landing: ['branch-behind'],
  checks: ['check-failed'],
  'a terminal': ['terminal'],
  'a preview': ['preview'],
  'work left alone': ['usage-limit'],
};

for (const [name, states] of Object.entries(statesInGuide)) {
  test(`the guide’s pictures of ${name}`, async ({ holdfast, scratch, agent, server }) => {
    const saved: string[] = [];
    await tours[name]({ holdfast, scratch, agent, server }, async (app, state) => {
      await app.resize(...guideSize);
      if (!states.includes(state)) return;
      await savePicture(app, state);
      saved.push(state);
    });
    expect(saved).toEqual(states);
  });
}

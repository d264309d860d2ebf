// `npm run screenshots`: every state, to be looked at, and the picture in the README.
import path from 'node:path';
import { expect, projectRoot, test } from '../support/app';
import { prepareSampleTask, sampleRequest } from '../support/sample-task';
import { tours } from '../support/tour';
import { takePictures } from '../support/visits';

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
  await app.page.mouse.move(0, 0);
  await expect(app.diffs.locator('mark[style]').first()).toBeVisible();
  await app.page.screenshot({ path: path.join(projectRoot, 'docs', 'screenshot.png') });
});

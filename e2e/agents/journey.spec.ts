import { expect, test } from './support/real-agent';

test('with OpenCode: compose, send, stop, crash, come back', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const agent = install('opencode');
  const app = await holdfast.open();
  await app.openProject(scratch.project);
  await expect(app.page.getByRole('heading', { name: /in orchard/ })).toBeVisible();

  model.on('Describe the orchard', { stream: 'It lies on a hill.' });
  await app.message.pressSequentially('Describe the orchard');
  await app.message.press('Enter');
  await expect(app.transcript).toContainText('It lies on a hill. word0');
  await expect(app.transcript).toContainText('word20');
  const pids = await agent.pids();
  await agent.stop(app, 'in the journey');

  await agent.reply(app, 'Name one tree', 'A quince.');
  expect(await agent.pids()).toEqual(pids);

  const half = 'And when does it';
  await app.message.pressSequentially(half);
  // A kill may lose the save in flight, so wait until the last one has landed.
  const stored = async () => (await window.holdfast.start({})).value.opened.draft.content.text;
  await expect.poll(() => app.page.evaluate(stored)).toBe(half);
  await app.kill();

  const again = await holdfast.open();
  await expect(again.message).toHaveValue(half);
  model.on(half, { say: 'In October.' });
  const earlier = ['Describe the orchard', 'It lies on a hill.', 'Name one tree', 'A quince.'];
  const timesShown = async () => {
    const shown = await again.transcript.innerText();
    return earlier.map((text) => shown.split(text).length - 1);
  };
  await expect.poll(timesShown).toEqual([1, 1, 1, 1]);

  await again.message.press('Enter');
  await expect(again.transcript).toContainText('In October.');
  await expect(again.status).toHaveText('Idle');
  expect(await timesShown()).toEqual([1, 1, 1, 1]);
  await expect(again.sessions).toHaveCount(1);
  agent.expectHistory(half, {
    user: ['Describe the orchard', 'Name one tree'],
    assistant: ['It lies on a hill.', 'A quince.'],
  });
});

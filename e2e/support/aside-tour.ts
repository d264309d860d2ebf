import { expect } from './app';

const answer = `It wants to **run the tests**, because it has changed \`ripeness.js\`:\n\n${[
  'A pear now counts as ripe on day 30.',
  'The old test expected day 31.',
  'Nothing else calls the function.',
  'The README still gives the old number.',
  'No file was deleted.',
  'The apples are untouched.',
]
  .map((line) => `- ${line}`)
  .join('\n')}`;

/** A question aside while a turn runs: waiting, failed, answered, and beside a permission request. */
export async function asideTour({ holdfast, scratch, server }, visit) {
  scratch.settings(server.settings());
  const app = await holdfast.openProject();
  const card = app.page.getByRole('group', { name: 'Ask aside' });
  let goOn;
  const released = new Promise((resolve) => (goOn = resolve));
  server.reply({ text: 'Day 30 now counts as ripe.' }, () => released, {
    call: 'shell',
    input: { command: 'npm test' },
  });
  await app.send('Count the thirtieth day');
  await expect(app.transcript).toContainText('counts as ripe');

  await app.message.pressSequentially('/bt');
  await expect(app.page.getByRole('option', { name: /^\/btw/ })).toBeVisible();
  server.reply('hang');
  await app.send('/btw Is this safe?');
  await expect(card).toContainText('Asking');
  await expect.poll(() => server.requests.length).toBe(2);
  await visit(app, 'aside-asking');
  await app.message.press('Escape');
  await expect(card).toBeHidden();
  await server.requests[1].closed;

  server.reply({ status: 400, message: 'Credit is too low' }).reply({ text: answer });
  await app.send('/btw What will it do next, and why?');
  await expect(card).toContainText('status 400');
  await expect(app.message).toHaveValue('/btw What will it do next, and why?');
  await visit(app, 'aside-failed');
  await app.button('Try again').click();
  await expect(card).toContainText('run the tests');
  await expect(app.message).toBeEmpty();
  await visit(app, 'aside-answered');

  await app.resize(800, 600);
  expect((await card.boundingBox()).height).toBeLessThanOrEqual(200);
  goOn();
  await expect(app.button('Allow')).toBeInViewport({ ratio: 1 });
  await visit(app, 'aside-and-request');
  await app.button('Copy the answer').press('Escape');
  await expect(card).toBeHidden();
  await expect(app.message).toBeFocused();
  await app.button('Reject').click();
  await expect(app.status).toHaveText('Idle');
  await expect(app.transcript).not.toContainText('run the tests');
}

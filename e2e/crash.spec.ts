import { expect, test, View } from './support/app';
import { expectGuarded } from './support/guardian';

test('when the app is killed, its commands end, and so does the guardian', async ({
  holdfast,
  scratch,
}) => {
  const app = await holdfast.openProject();
  await expectGuarded(app, app.process, scratch);
  await expect.poll(() => scratch.processes()).toEqual([]);
});

test('a command that was waiting for permission at a crash reads as not run', async ({
  holdfast,
  agent,
}) => {
  agent.on('work', { permission: { kind: 'execute', title: 'rm -r build' } });
  const app = await holdfast.openProject();
  await app.send('work');
  await expect(app.permission).toBeVisible();
  await app.kill();

  const again = await holdfast.open();
  await expect(again.transcript.getByRole('button', { name: /rm -r build/ })).toContainText(
    'not run',
  );
  await expect(again.transcript).not.toContainText('outcome unknown');
});

test('each window returns after a crash, with its view and its place in the transcript', async ({
  holdfast,
  agent,
}) => {
  const paragraphs = Array.from({ length: 200 }, (_, index) => `Paragraph ${index}.`);
  agent.on('Tell all', { say: paragraphs.join('\n\n') });
  const app = await holdfast.openProject();
  await app.send('Tell all');
  await expect(app.transcript.getByText('Paragraph 199.')).toBeInViewport();
  await app.transcript.hover();
  await app.page.mouse.wheel(0, -3000);
  await expect(app.button('Go to the end')).toBeVisible();

  const [second, closed] = [await app.newWindow(), await app.newWindow()];
  await second.button('Start a session in Chats').click();
  await expect(second.transcript).toBeHidden();
  await second.message.fill('Half a thought');
  await expect(app.sidebar).toContainText('Half a thought');
  await app.closeWindow(closed);
  await expect.poll(() => closed.page.isClosed()).toBe(true);
  const scrollTop = (view: View) => view.transcript.evaluate((log) => log.scrollTop);
  const place = await scrollTop(app);
  await app.inMain(() => undefined);
  await app.kill();

  const { electron } = await holdfast.open();
  const titles = () => Promise.all(electron.windows().map((page) => page.title()));
  await expect
    .poll(async () => (await titles()).sort())
    .toEqual(['Draft — Holdfast', 'Tell all — Holdfast']);
  const shown = await titles();
  const [draft, reader] = ['Draft', 'Tell'].map(
    (start) => new View(electron.windows()[shown.findIndex((title) => title.startsWith(start))]),
  );
  await expect(draft.message).toHaveValue('Half a thought');
  await expect.poll(() => scrollTop(reader)).toBeCloseTo(place, -1);
});

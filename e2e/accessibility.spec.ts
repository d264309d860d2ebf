import { expect, test } from './support/app';
import { tours } from './support/tour';
import { checkWithAxe } from './support/visits';

for (const [name, tour] of Object.entries(tours)) {
  test(`axe finds nothing in either theme: ${name}`, async ({
    holdfast,
    scratch,
    agent,
    server,
  }) => {
    test.slow();
    await tour({ holdfast, scratch, agent, server }, checkWithAxe);
  });
}

test('Tab reaches every control, and each shows that it has the focus', async ({ holdfast }) => {
  const app = await holdfast.openProject();
  await app.turn('hello');
  await app.message.fill('more');

  const reached = [];
  do {
    await app.page.keyboard.press('Tab');
    const focus = await app.page.evaluate(() => {
      const element = document.activeElement;
      const hasRing = getComputedStyle(element).outlineStyle !== 'none' || element.id === 'message';
      const isVisible = hasRing && element.checkVisibility({ opacityProperty: true });
      return element === document.body
        ? null
        : { name: element.ariaLabel ?? element.textContent, isVisible };
    });
    if (focus) reached.push(focus);
  } while (reached.at(-1)?.name !== 'Message' && reached.length < 60);

  expect(reached.filter(({ isVisible }) => !isVisible)).toEqual([]);
  const controls = app.page.locator(
    'button:enabled, a, input:not([hidden]), textarea, [tabindex="0"]',
  );
  expect(reached).toHaveLength(await controls.count());
});

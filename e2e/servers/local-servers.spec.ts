import { expect, test } from '../support/app';
import { contextSize, servers } from './servers';

for (const [name, start] of Object.entries(servers)) {
  async function open({ scratch, holdfast }, model) {
    const { baseUrl, id } = await start(scratch, model);
    scratch.settings({
      defaultAgent: 'builtin',
      providers: { local: { baseUrl, models: [{ id }] } },
    });
    return { id, app: await holdfast.open() };
  }

  test(`${name}: a turn, the true size, and a prompt that does not fit`, async ({
    scratch,
    holdfast,
  }) => {
    const { id, app } = await open({ scratch, holdfast }, { isEndless: false });
    await app.send('Hello');
    await expect(app.transcript.getByRole('article')).toHaveText(['Hello', 'a']);
    await expect(app.status).toHaveText('Idle');
    const listed = await app.page.evaluate(() =>
      window.holdfast.listModels({ providerId: 'local' }),
    );
    expect(listed.value).toEqual([{ id, contextWindow: contextSize }]);

    await app.send('word '.repeat(contextSize / 4));
    await expect(app.status).toHaveText('Failed');
    await expect(app.transcript).toContainText(`${name} runs it with 8,192 tokens`);
    await expect(app.transcript.getByRole('article').filter({ hasText: /^a$/ })).toHaveCount(1);
  });

  test(`${name}: Stop ends a reply`, async ({ scratch, holdfast }) => {
    const { app } = await open({ scratch, holdfast }, { isEndless: true });
    await app.send('Hello');
    await expect(app.transcript).toContainText('abab');
    await app.button('Stop').click();
    await expect(app.status).toHaveText('Stopped');
  });
}

import { isAlive } from '../../testing/scratch';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

for (const id of ['claude', 'codex', 'qwen', 'gemini'] as const) {
  test(`a copy of ${configurations[id].name} answers aside while a turn runs`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    const agent = install(id);
    const app = await holdfast.openProject();
    const card = app.page.getByRole('group', { name: 'Ask aside' });
    await agent.stream(app, 'Count the pears', 'Counting');

    model.on('What is it doing?', { say: 'It counts fruit.' });
    await app.send('/btw What is it doing?');
    await expect(card).toContainText('It counts fruit.');
    expect(model.request('What is it doing?').user).toMatch(/Count the pears[^]*Counting word0/);

    const before = scratch.processes();
    model.on('Tell me at length', { stream: 'Well' });
    await app.send('/btw Tell me at length');
    await expect.poll(() => model.timesAsked('Tell me at length')).toBeGreaterThan(0);
    const copy = scratch.processes().filter((pid) => !before.includes(pid));
    expect(copy).not.toEqual([]);
    await app.page.locator('nav a[aria-current]').press('Escape');
    await expect(card).toBeHidden();
    await expect.poll(() => copy.filter(isAlive)).toEqual([]);
    await expect(app.status).toHaveText('Running');

    await app.button('Stop').click();
    await expect(app.status).toHaveText('Stopped');
    await agent.reply(app, 'And the apples?', 'Seven.');
    expect(JSON.stringify(model.rawRequest('And the apples?'))).not.toMatch(
      /it doing\?|counts fruit/,
    );
  });
}

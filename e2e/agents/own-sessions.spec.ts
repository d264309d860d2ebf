import { expect, test } from './support/real-agent';

for (const id of ['claude', 'opencode'] as const) {
  test(`${id}: a session that only the agent has is brought in and continued`, async ({
    install,
    holdfast,
  }) => {
    const agent = install(id);
    const app = await holdfast.openProject();
    await agent.reply(app, 'Name one tree', 'A quince.');
    await app.sessions.press('Delete');
    await expect(app.transcript).toBeHidden();

    await app.chooseInMenuBar('File', 'Bring in an agent’s own session…');
    await app.field('Agent').selectOption(id);
    await app.button('List sessions').click();
    await app.button('Bring in').click();
    await expect(app.transcript).toContainText('Name one tree');
    await expect(app.transcript).toContainText('A quince.');

    await agent.reply(app, 'And another', 'A medlar.');
    agent.expectHistory('And another', { user: ['Name one tree'], assistant: ['A quince.'] });
  });
}

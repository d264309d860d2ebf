import { expect, test } from './support/real-agent';

test('OpenCode’s own interface runs a turn in the terminal', async ({
  install,
  model,
  holdfast,
}) => {
  install('opencode');
  model.on('Name one tree', { say: 'A quince.' });
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  await app.tryTerminal();

  await keyboard.type('opencode; echo status-$?\n');
  await expect(app.screen).toContainText('Ask anything');
  await keyboard.type('Name one tree');
  await expect(app.screen).toContainText('Name one tree');
  await keyboard.press('Enter');
  await expect(app.screen).toContainText('A quince.');

  await keyboard.press('Control+c');
  await expect(app.screen).toContainText('status-0');
});

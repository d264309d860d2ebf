import { expect, test } from 'vitest';
import { launch, until } from '../../../testing/in-process';

test('a command that Stop ends is stopped, and a command that fails by itself has failed', async () => {
  const { window } = await launch();
  const commands = () => window.items.filter(({ type }) => type === 'shell');
  await window.turn('!exit 3');
  await window.send('!echo begun; sleep 600');
  await until(() => commands()[1]?.output);
  await window.stop();
  await window.quiet();
  expect(commands().map(({ status }) => status)).toEqual(['failed', 'stopped']);
});

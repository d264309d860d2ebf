import { expect, test } from 'vitest';
import { launch } from '../../../testing/in-process';

test('a warning at every turn is shown once, and again only after a turn without it', async () => {
  const { window, agent } = await launch();
  const notice = (severity, title) => ({ update: { sessionUpdate: 'notice', severity, title } });
  agent.on('warn', notice('warning', 'Unknown model'), notice('error', 'No hook'), { say: 'Done' });
  for (const text of ['warn', 'warn', 'warn', 'quiet', 'warn']) await window.turn(text);
  expect(window.texts('notice').join(', ')).toBe(
    'Unknown model, No hook, No hook, No hook, Unknown model, No hook',
  );
});

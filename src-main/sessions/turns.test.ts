import { expect, test } from 'vitest';
import { launch } from '../../testing/in-process';

test('each turn is stored with its agent, its times and its outcome', async () => {
  const { main, window, agent } = await launch();
  agent.on('work', { say: 'working' }, { untilCancelled: true });
  const before = Date.now();
  await window.turn('!true');
  await window.send('work');
  await window.status('running');
  await window.stop();
  await window.send('work');
  await window.status('running');

  const turns = (await main.crash()).rows('SELECT * FROM turns ORDER BY number');
  expect(turns).toMatchObject([
    { agentId: null, outcome: 'completed', position: 1 },
    { agentId: 'scripted', outcome: 'stopped' },
    { agentId: 'scripted', outcome: 'interrupted', endedAt: null },
  ]);
  const times = [before, ...turns.flatMap((turn) => [turn.startedAt, turn.endedAt ?? Date.now()])];
  expect(times).toEqual(times.toSorted((a, b) => a - b));
});

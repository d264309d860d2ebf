import { expect, test } from 'vitest';
import { launchBuiltin } from '../../../testing/builtin';
import { until } from '../../../testing/in-process';

const list = { call: 'list' };
const search = { call: 'search', input: { pattern: 'x' } };

test.each([
  ['one call', [list], 4],
  ['a round of two', [list, search], 8],
])('a model that repeats %s is paused, and the user can end the turn', async (_, cycle, steps) => {
  const { server, window } = await launchBuiltin();
  for (let step = 0; step < 40; step++) server.reply(cycle[step % cycle.length]);
  await window.send('go');
  await window.status('waiting');
  expect(server.requests).toHaveLength(steps);

  await window.answer({ kind: 'values', values: { answer: 'End the turn' } });
  await window.quiet();
  expect(server.requests).toHaveLength(steps);
  expect(window.texts('notice')).toEqual([expect.stringContaining('repeated itself 4 times')]);
});

test('if the user lets it go on, the next question comes later', async () => {
  const { server, window } = await launchBuiltin();
  for (let step = 0; step < 40; step++) server.reply(list);
  await window.send('go');
  await window.answer({ kind: 'values', values: { answer: 'Let it go on' } });
  await until(() => window.activity.asks[0]?.message.includes('16 times'));
  expect(server.requests).toHaveLength(20);
});

test('the same call with changing results is progress', async () => {
  const { server, window } = await launchBuiltin();
  const counting = { call: 'shell', input: { command: 'echo x >> count; wc -l count' } };
  for (let step = 0; step < 6; step++) server.reply(counting);
  await window.turn('go');
  expect(server.requests).toHaveLength(7);
});

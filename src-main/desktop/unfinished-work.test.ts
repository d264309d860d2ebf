import { expect, test } from 'vitest';
import { describeWork } from './unfinished-work';

test.for([
  ['passed', 'Prune: finished'],
  ['failed', 'Prune: its check failed'],
])('an idle session whose check has %s is described as “%s”', ([check, description]) => {
  expect(describeWork({ title: 'Prune', status: 'idle', background: [], check })).toBe(description);
});

test('a session that holds messages is not described as finished', () => {
  const session = { title: 'Prune', status: 'stopped', background: [], heldMessages: 2 };
  expect(describeWork(session)).toBe('Prune: 2 messages held');
});

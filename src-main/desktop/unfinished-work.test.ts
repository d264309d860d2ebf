import { expect, test } from 'vitest';
import { describeWork } from './unfinished-work';

test.for([
  ['passed', 'Prune: finished'],
  ['failed', 'Prune: its check failed'],
])('an idle session whose check has %s is described as “%s”', ([check, description]) => {
  expect(describeWork({ title: 'Prune', status: 'idle', background: [], check })).toBe(description);
});

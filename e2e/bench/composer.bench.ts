import { measure, warmUp } from './support/bench';
import { interleave, p95, report } from './support/figures';
import { idleKeysToFrames } from './support/key-to-frame';

measure('keys', async ({ ours, floor, peers }) => {
  const all = [ours, floor, ...peers];
  await warmUp(all);
  const times = await interleave(all, 2, idleKeysToFrames);
  report({
    measure: 'Key to frame, p95, idle',
    unit: 'ms',
    holdfast: p95(times.holdfast),
    reference: { name: 'floor', value: p95(times.floor) },
    target: { ratio: 1.1 },
    beside: { peer: p95(times.peer) },
  });
});

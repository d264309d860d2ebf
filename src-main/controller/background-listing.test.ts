import { expect, test } from 'vitest';
import { BackgroundWork } from './background-work';
test('overlapping refreshes announce the final list', async () => {
  let shown;
  const looks = [];
  const work = new BackgroundWork(
    () => false,
    () => (shown = work.listed),
    () => {},
  );
  work.add({
    signal: new AbortController().signal,
    background: () => new Promise((r) => looks.push(r)),
  });
  const [a, b] = [work.refresh(), work.refresh()];
  looks[0]([{ id: 'tool' }]);
  await a;
  looks[1]([]);
  await b;
  expect(shown).toEqual([]);
});

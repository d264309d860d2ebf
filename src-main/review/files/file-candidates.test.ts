import { expect, test } from 'vitest';
import { candidatesFor, fileNameOf } from './file-candidates';

const candidates = (query: string, paths: string[]) =>
  candidatesFor(query, paths.map(fileNameOf)).map(({ path }) => path);

test('a whole word beats scattered letters, and a name beats a folder', () => {
  const closestFirst = ['x/PÉAR.ts', 'pear/x.ts', 'x/p-e-a-r.ts', 'p/e/a/r.ts'];
  expect(candidates('pear', ['reap.ts', ...closestFirst.toReversed()])).toEqual(closestFirst);
});

test.each(['pear/x', 'x/p-e-a-r', 'p/e/a/r'])(
  'a close match is found behind many like %s',
  (start) => {
    const loose = Array.from({ length: 1000 }, (_, index) => `${start}${index}`);
    expect(candidates('pear', [...loose, 'x/pear'])).toEqual(['x/pear', ...loose.slice(0, 199)]);
  },
);

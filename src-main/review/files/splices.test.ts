import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withSplices } from './splices';

const asShown = (text) => text.replace(/\r\n?/g, '\n');

test('a file with any mix of line ends reads, after an edit, as the editor showed it', () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units) });
  const edits = fc.tuple(textOf('a', '\r', '\n'), fc.nat(10), fc.nat(3), textOf('b', '\n'));
  fc.assert(
    fc.property(edits, ([base, start, length, typed]) => {
      const shown = asShown(base);
      const [from, to] = [start, start + length].map((one) => Math.min(one, shown.length));
      expect(asShown(withSplices(base, [[from, to, typed]]))).toBe(
        shown.slice(0, from) + typed + shown.slice(to),
      );
    }),
    { numRuns: 2000 },
  );
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffOfTexts, parseDiff } from '#contract/diff';
import { Diff } from './diff';
import { rowsOf } from './diff-rows';
import { changedWords, piecesOf } from './line-pieces';

const diffOf = (before, after) => new Diff(parseDiff(diffOfTexts(before, after)), 'a.ts');

test('every line is drawn once or counted in a gap, in order, and no change is hidden', () => {
  const text = fc
    .array(fc.constantFrom(...'aaaaaabc'), { size: 'medium' })
    .map((lines) => lines.join('\n'));
  const span = fc
    .tuple(fc.nat(60), fc.nat(9))
    .map(([start, length]) => ({ start, end: start + length }));
  const property = fc.property(
    text,
    text,
    fc.boolean(),
    fc.array(span),
    (before, after, isSplit, spans) => {
      const diff = diffOf(before, after);
      const rows = rowsOf(diff, spans, isSplit);
      const hidden = ({ gap }) => (gap ? diff.lines.slice(gap.start, gap.end) : []);
      const met = rows.flatMap((row) =>
        row.kind === 'bar'
          ? hidden(row)
          : [row.at, row.beside ?? []].flat().map((at) => diff.lines[at]),
      );
      const without = (sign) =>
        met.flatMap((line) => (line.sign === sign ? [] : line.text)).join('\n');
      expect([without('+'), without('-')]).toEqual([before, after]);
      expect(rows.flatMap(hidden).filter(({ sign }) => sign !== ' ')).toEqual([]);
    },
  );
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test.each([
  ['days > 30', 'days >= 30', ['=']],
  ['const a = old value;', 'const a = new worth;', ['new worth']],
  ['return total;', 'throw new Error(reason)', []],
])('from “%s” to “%s”, these words are marked: %j', (before, after, marked) => {
  const [removed, added] = diffOf(`${before}\n`, `${after}\n`).lines;
  const pieces = piecesOf(
    after,
    [{ content: after.slice(0, 3), color: 'red' }],
    changedWords(added, removed),
  );
  expect(pieces.map(({ text }) => text).join('')).toBe(after);
  expect(pieces.filter(({ isChanged }) => isChanged).map(({ text }) => text)).toEqual(marked);
});

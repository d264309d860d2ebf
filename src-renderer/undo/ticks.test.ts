import { expect, test } from 'vitest';
import { Ticks } from './ticks';

const file = (path, more = {}) => ({
  path,
  action: 'restore',
  caution: null,
  isBlocked: false,
  token: path,
  ...more,
});
const own = file('own');
const uncertain = file('uncertain', { caution: 'While it ran', group: 'While it ran' });
const mixed = file('mixed', { rest: { group: 'While it ran', action: 'restore', token: 'rest' } });
const blocked = file('blocked', { caution: 'Not stored', isBlocked: true });
const merged = file('merged', { isFromOperation: true });
const files = [own, uncertain, mixed, blocked, merged];

const tickedIn = (ticks) => files.filter((one) => ticks.has(one)).map(({ path }) => path);

test('at first only what is certainly the turn’s is ticked', () => {
  expect(tickedIn(new Ticks())).toEqual(['own', 'mixed', 'merged']);
  expect(new Ticks().asRequest(files).forced).toEqual([]);
});

test('a group’s tick adds the rest of a mixed file, and taking it away leaves the turn’s own part', () => {
  const ticks = new Ticks().withUncertain([uncertain, mixed], true);
  expect(ticks.asRequest(files).forced).toEqual(['uncertain', 'rest']);
  const unticked = ticks.withUncertain([uncertain, mixed], false);
  expect(unticked.asRequest(files)).toEqual(new Ticks().asRequest(files));
});

test('unticking a mixed file unticks its rest too', () => {
  const ticks = new Ticks().withWholeFiles([mixed], true).withFiles([mixed], false);
  expect([ticks.has(mixed), ticks.asRequest(files).forced]).toEqual([false, []]);
});

test('All files ticks nothing that is blocked, nor the files of a merge that is kept', () => {
  const all = new Ticks().withWholeFiles(files, true);
  expect(tickedIn(all)).toEqual(['own', 'uncertain', 'mixed', 'merged']);
  expect(tickedIn(all.keepingOperation(true))).toEqual(['own', 'uncertain', 'mixed']);
  expect(tickedIn(all.withWholeFiles(files, false))).toEqual([]);
});

test('a tick in spite of a caution lapses when the file changes', () => {
  const ticks = new Ticks().withFiles([uncertain], true);
  expect(ticks.has({ ...uncertain, token: 'changed' })).toBe(false);
});

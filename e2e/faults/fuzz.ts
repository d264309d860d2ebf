import fc from 'fast-check';
import { expect, vi } from 'vitest';
import type { Main } from '../../testing/in-process';
import type { Random } from '../../testing/random';

export const fuzz = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  /** Multiplies the number of cases. */
  scale: Number(process.env.FUZZ_SCALE ?? 1),
};

vi.setConfig({ testTimeout: 180_000 * fuzz.scale });

/** None is an address, the name of a program or of a known agent, or a `!` command. */
export const oddTexts = [
  '',
  ' ',
  '\0',
  'a\0b',
  '\ud800',
  '\u202e',
  '\r\n',
  '👩‍👩‍👧',
  'İẞ',
  'two words',
  'é'.repeat(150),
  '__proto__',
  'constructor',
  'toString',
  '..',
  '"',
  "'",
  '\\',
  '%_',
  '* OR (',
  '${x}',
  '-1',
  '0',
  'null',
  '{}',
  'z'.repeat(1000),
  'z '.repeat(20_000),
];

export const oddNumbers = [-1, 0, 0.5, 300, 2 ** 31, 2 ** 53 - 1, 1e308];

/** Anything that can cross between processes. Its only texts are the odd ones. */
export function garbageFrom() {
  const text = fc.constantFrom(...oddTexts.filter(({ length }) => length < 200));
  const values = [text, fc.double(), fc.boolean(), fc.constantFrom(null, undefined)];
  const kinds = { withBigInt: true, withDate: true, withMap: true, withTypedArray: true };
  return fc.anything({ key: text, values, maxDepth: 3, ...kinds });
}

/** A copy of JSON data with one part of it taken out, or replaced by something odd. */
export function mutated(value, random: Random) {
  const keys = typeof value === 'object' && value ? Object.keys(value) : [];
  if (keys.length === 0 || random.below(12) === 0) {
    const [text, number] = [random.pick(oddTexts), random.pick(oddNumbers)];
    const nested = JSON.parse(`${'['.repeat(500)}${']'.repeat(500)}`);
    const others = [null, undefined, true, [], {}, [null], [text], { [text]: value }, nested];
    return random.pick([text, number, random.pick(others), random.pick(others)]);
  }
  const key = random.pick(keys);
  const changed = mutated(value[key], random);
  return Array.isArray(value) ? value.with(Number(key), changed) : { ...value, [key]: changed };
}

/** A copy of a file that is cut short, or has a stretch removed, doubled or overwritten. */
export function torn(bytes: Buffer, random: Random): Buffer {
  const from = random.below(bytes.length);
  const to = from + random.below(12);
  const [head, middle, tail] = [[0, from], [from, to], [to]].map((ends) => bytes.subarray(...ends));
  const noise = Buffer.from(Array.from(middle, () => random.pick([0, 10, 34, 123, 0xc3, 0xff])));
  return Buffer.concat(
    random.pick([[head], [head, tail], [head, middle, middle, tail], [head, noise, tail]]),
  );
}

/** The database is whole, and a new message gets its answer. */
export async function expectSound(main: Main) {
  expect(main.rows('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(main.rows('PRAGMA foreign_key_check')).toEqual([]);
  main.scratch.settings({});
  main.parts.settings.refresh();
  const { id } = await main.parts.workspaces.openProject(main.scratch.folder('fresh'));
  const window = await main.window(
    main.parts.drafts.active({ workspaceId: id, sessionId: null }).id,
  );
  await window.turn('still there?');
  expect(window.texts('assistant')).toEqual(['echo: still there?']);
}

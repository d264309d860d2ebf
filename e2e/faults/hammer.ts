import fc from 'fast-check';
import { expect } from 'vitest';
import { requests } from '#contract/requests';
import type { Main } from '../../testing/in-process';
import { Random } from '../../testing/random';
import { fuzz, garbageFrom } from './fuzz';
import { valueFor } from './schema-values';

/** The first column of a query, asked anew at each use. */
export const column = (main: Main, sql: string) => () =>
  main.rows(sql).map((row) => Object.values(row)[0]);

/**
 * Makes each request many times: from its schema and the `known` values, with garbage, or brought
 * `inStep` as a page would. Returns the names of those that succeeded.
 */
export async function hammer(
  main: Main,
  { names, rounds, known, inStep, confined = (same) => same },
) {
  const client = main.audience.join(-1, null, (event) => structuredClone(event));
  const random = new Random(fuzz.seed);
  const garbage = fc.sample(garbageFrom(), { seed: fuzz.seed, numRuns: 200 });
  const fresh = (name) => valueFor(requests[name].payload, '', { random, known });
  // Few random values pass a schema with several patterns, and a page sends only those that do.
  const wellFormed = (name, triesLeft = 20) => {
    const payload = fresh(name);
    const isValid = requests[name].payload.safeParse(payload).success;
    return isValid || triesLeft === 0 ? payload : wellFormed(name, triesLeft - 1);
  };
  const ask = async (name, payload) =>
    structuredClone(await main.route(client, name, confined(payload)));
  const [answered, succeeded] = [new Set<string>(), new Set<string>()];

  for (let round = 0; round < rounds * fuzz.scale; round++) {
    for (const name of names) {
      let payload = fresh(name);
      const field = random.pick(Object.keys(payload));
      const twist = random.below(8);
      if (twist > 3) payload = await inStep(wellFormed(name), name, ask);
      if (twist === 0) payload = random.pick(garbage);
      if (twist === 1) payload = { ...payload, [field]: random.pick(garbage) };

      const reply = await ask(name, payload);
      if (reply.ok || !reply.message.startsWith(`${name}`)) answered.add(name);
      if (reply.ok) succeeded.add(name);
      else expect(reply.message).toEqual(expect.stringMatching(/\S/));
    }
  }
  for (const name of names) {
    for (const field of Object.keys(requests[name].payload.shape)) {
      await ask(name, { ...fresh(name), [field]: Uint8Array.of(1) });
    }
  }
  expect(names.filter((name) => !answered.has(name))).toEqual([]);

  // These were thrown on purpose, and Node declines a NUL in a path. Any other is a slip.
  const slips = main.logged.filter(
    ([, error]) =>
      !['Error', 'GitError', 'StoreGitError'].includes(error.constructor.name) &&
      !/without null bytes/.test(error.message),
  );
  expect([...new Set(slips.map(([what, error]) => `${what}: ${error}`))]).toEqual([]);
  return succeeded;
}

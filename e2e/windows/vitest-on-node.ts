// As much of Vitest as the shared test support needs, on Node's own runner.
import { mock, test as nodeTest } from 'node:test';
import { expect as base } from '@playwright/test';

export const expect = base.configure({ timeout: 20_000 });

const cleanUps = [];

export function onTestFinished(cleanUp) {
  cleanUps.unshift(cleanUp);
}

function define(skip) {
  return (name, body) =>
    nodeTest(name, { skip, timeout: 60_000 }, async (context) => {
      context.after(async () => {
        for (const cleanUp of cleanUps.splice(0)) await cleanUp();
      });
      await body();
    });
}

export const test = Object.assign(define(false), { skipIf: define });

export const vi = {
  fn: () => mock.fn(),
  async waitUntil(condition) {
    let value;
    await expect.poll(async () => (value = await condition()), { intervals: [10] }).toBeTruthy();
    return value;
  },
};

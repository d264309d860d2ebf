import { expect, test } from 'vitest';
import { NewestOnly } from './newest-only';

test('while a request is in flight, only the newest value of each key waits', async () => {
  const sent: string[] = [];
  const reply = Promise.withResolvers<void>();
  const writes = new NewestOnly<number>((value, key) => {
    sent.push(key + value);
    return reply.promise;
  });
  writes.push(1, 'a');
  writes.push(2, 'a');
  writes.push(3, 'b');
  writes.push(4, 'a');
  await new Promise((resolve) => setTimeout(resolve));
  expect(sent).toEqual(['a1']);

  reply.resolve();
  await writes.idle();
  expect(sent).toEqual(['a1', 'a4', 'b3']);
});

test('a value that needs no request does not hold up the other keys', async () => {
  const sent: string[] = [];
  const writes = new NewestOnly<void>((_, key) =>
    key === 'skipped' ? null : Promise.resolve(sent.push(key)),
  );
  for (const key of ['first', 'skipped', 'last']) writes.push(undefined, key);
  await writes.idle();
  expect(sent).toEqual(['first', 'last']);
});

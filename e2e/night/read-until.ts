import { setTimeout as delay } from 'node:timers/promises';

/**
 * Reads until the value is as awaited, and returns the last value. It does not throw when the time is up,
 * because the judge can say what went wrong far better than a timeout can.
 */
export async function readUntil<Value>(
  read: () => Value | Promise<Value>,
  isAwaited: (value: Value) => boolean,
  mostMs: number,
): Promise<Value> {
  const deadline = Date.now() + mostMs;
  for (;;) {
    const value = await read();
    if (isAwaited(value) || Date.now() > deadline) return value;
    await delay(200);
  }
}

import type { RunningApp } from './running-app';

/** Runs in either process. It leaves a function that ends the watch and gives its result. */
function watchStalls() {
  let last = performance.now();
  let longest = 0;
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 4);
  globalThis.endStallWatch = () => (clearInterval(timer), tick(), longest);
}

/** The longest time for which one thread could run no timer during some work. */
export async function longestStall(
  app: RunningApp,
  where: 'inMain' | 'inPage',
  work: () => Promise<unknown>,
): Promise<number> {
  await app[where](watchStalls);
  await work();
  return app[where](() => globalThis.endStallWatch());
}

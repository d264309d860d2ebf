/** Merges a burst of calls: `work` runs once, `delayMs` after the first call, with the latest arguments. */
export function coalesced<Arguments extends unknown[]>(
  delayMs: number,
  work: (...given: Arguments) => void,
): (...given: Arguments) => void {
  let waiting: { given: Arguments } | undefined;
  return (...given) => {
    if (waiting) return void (waiting.given = given);
    const call = (waiting = { given });
    setTimeout(() => {
      waiting = undefined;
      work(...call.given);
    }, delayMs).unref();
  };
}

/** Works once, a while after the first of any number of calls, with the last one's arguments. */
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

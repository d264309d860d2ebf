/** For use in an effect: passes the result to `take`, unless the returned clean-up has already run. */
export function unlessOutdated<Value>(
  answer: Promise<Value>,
  take: (value: Value) => unknown,
): () => void {
  let isCurrent = true;
  void answer.then((value) => isCurrent && take(value));
  return () => void (isCurrent = false);
}

/** For an effect: takes an answer, unless the clean-up that this returns has run by then. */
export function unlessOutdated<Value>(
  answer: Promise<Value>,
  take: (value: Value) => unknown,
): () => void {
  let isCurrent = true;
  void answer.then((value) => isCurrent && take(value));
  return () => void (isCurrent = false);
}

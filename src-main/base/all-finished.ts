/** Like `Promise.all`, but waits for every promise to finish before it rejects. */
export async function allFinished<Work extends readonly Promise<unknown>[] | []>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** As `Promise.all`, but none of the work is still running when it fails. */
export async function allEnded<Work extends readonly Promise<unknown>[] | []>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}

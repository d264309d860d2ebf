/** Wall time in fractions of a millisecond, comparable with a page's. */
export const now = () => performance.timeOrigin + performance.now();

const sampleEveryMs = 8000;
/** A page whose heap changes by less than this between two samples is at rest. */
const restingKilobytes = 1024;
/** A smaller heap has too little to give back. */
const largeKilobytes = 32 * 1024;

/**
 * Calls `release` each time the page comes to rest with a large heap. V8 does not always collect an idle
 * page's garbage, and after a long session the page would keep about 100 MB of it.
 */
export function releaseMemoryAtRest(release: () => void): void {
  let usedBefore = 0;
  let wasAtRest = false;
  setInterval(() => {
    const { usedHeapSize, totalHeapSize } = process.getHeapStatistics();
    const isAtRest = Math.abs(usedHeapSize - usedBefore) < restingKilobytes;
    if (isAtRest && !wasAtRest && totalHeapSize > largeKilobytes) release();
    usedBefore = usedHeapSize;
    wasAtRest = isAtRest;
  }, sampleEveryMs);
}

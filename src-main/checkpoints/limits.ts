const megabyte = 1024 * 1024;
const gigabyte = 1024 * megabyte;
const day = 24 * 60 * 60_000;

export const checkpointLimits = {
  fileBytes: 20 * megabyte,
  ignoredFileBytes: megabyte,
  folderFiles: 200_000,
  folderBytes: 2 * gigabyte,
  /** What a partial capture may add to a store. */
  partialFiles: 10_000,
  partialBytes: 200 * megabyte,
  /** What old turns may take on one host, counting only the bytes that dropping them would free. */
  freeableBytes: 5 * gigabyte,
  keptMs: 30 * day,
  /** A turn that is younger than this is kept, whatever it takes. */
  alwaysKeptMs: day,
  /** With less free on the disk, no turn gets an opening checkpoint. */
  leastFreeBytes: gigabyte,
  /** Any other capture leaves this much free, for the database. */
  reservedBytes: 8 * megabyte,
  /** A command that ran for longer left the user time to save a file meanwhile. */
  shortCommandMs: 5000,
};

export type CheckpointLimits = Readonly<typeof checkpointLimits>;

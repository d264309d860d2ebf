const megabyte = 1024 * 1024;
const gigabyte = 1024 * megabyte;
const day = 24 * 60 * 60_000;

export const checkpointLimits = {
  fileBytes: 20 * megabyte,
  ignoredFileBytes: megabyte,
  folderFiles: 200_000,
  folderBytes: 2 * gigabyte,
  /** The most that one partial capture may add to a store. */
  partialFiles: 10_000,
  partialBytes: 200 * megabyte,
  /** The space that old turns may use on one host, counting only the bytes that deleting them would free. */
  freeableBytes: 5 * gigabyte,
  keptMs: 30 * day,
  /** A turn younger than this is kept, however much space it uses. */
  alwaysKeptMs: day,
  /** With less free disk space than this, turns get no opening checkpoint. */
  leastFreeBytes: gigabyte,
  /** Every other capture leaves this much disk space free for the database. */
  reservedBytes: 8 * megabyte,
  /** During a longer command the user may have saved a file, so the command's changes are uncertain. */
  shortCommandMs: 5000,
};

export type CheckpointLimits = Readonly<typeof checkpointLimits>;

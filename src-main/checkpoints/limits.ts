const megabyte = 1024 * 1024;
const gigabyte = 1024 * megabyte;

export const checkpointLimits = {
  fileBytes: 20 * megabyte,
  ignoredFileBytes: megabyte,
  folderFiles: 200_000,
  folderBytes: 2 * gigabyte,
  allStoresBytes: 5 * gigabyte,
  keptMs: 30 * 24 * 60 * 60_000,
  leastFreeBytes: gigabyte,
};

export type CheckpointLimits = Readonly<typeof checkpointLimits>;

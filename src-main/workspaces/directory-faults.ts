import type { BigIntStats } from 'node:fs';

export type Fault = 'not-a-directory' | 'owner' | 'mode' | 'elsewhere' | 'occupied' | 'replaced';

/** Both numbers are stored as text, because they can exceed SQLite's integer range. */
export interface Identity {
  readonly device: string;
  readonly inode: string;
}

export function identityOf({ dev, ino }: BigIntStats): Identity {
  return { device: String(dev), inode: String(ino) };
}

/**
 * Returns why a directory is not the private one that was recorded, or null. Device numbers change between
 * boots, so the device is compared with the root's current device. Inode 0 means that there is no inode
 * number.
 */
export function faultOf(
  stat: BigIntStats,
  recorded: Identity | null,
  rootDevice: bigint,
  userId = process.getuid?.(),
): Fault | null {
  if (!stat.isDirectory()) return 'not-a-directory';
  // Windows reports neither owners nor modes.
  if (userId !== undefined && Number(stat.uid) !== userId) return 'owner';
  if (userId !== undefined && stat.mode & 0o077n) return 'mode';
  if (stat.dev !== rootDevice) return 'elsewhere';

  const hasInodes = recorded && recorded.inode !== '0' && stat.ino !== 0n;
  return hasInodes && recorded.inode !== String(stat.ino) ? 'replaced' : null;
}

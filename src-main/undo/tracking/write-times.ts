// Estimates when each changed file that a scan found was written.
import { isOutside } from '../../base/path-rules';
import { ancestorsOf } from '../../base/relative-paths';
import type { Capture } from '../../checkpoints/capture/capturer';
import type { FolderChange } from '../../checkpoints/difference';
import type { VersionPair } from '../../checkpoints/version-pairs';
import { timestampResolutionOf } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';

/** A write time that is known to within this range is precise enough to compare with a call's start. */
const exactMs = 50;

/** One capture of the folder during a turn. All times are on this machine's clock. */
export interface Scan extends Pick<Capture, 'startedAt' | 'endedAt'> {
  /** The previous scan, which saw the files' earlier versions. */
  readonly previous: Pick<Capture, 'startedAt' | 'endedAt'>;
  /** A scan failed since `previous`, so this scan did not closely follow the calls that it covers. */
  readonly followsFailure: boolean;
  /** A command that the session had running in the background during this scan or the previous one. */
  readonly background: string | undefined;
}

export interface Observation extends VersionPair {
  readonly scan: Scan;
  /** The version was written between these two times. */
  readonly earliest: number;
  readonly latest: number;
  readonly isExact: boolean;
  readonly isUncaptured?: boolean;
  /** The user saved this version in the Files tab. */
  readonly isSave?: boolean;
  /** Set if the change is a folder that was created or removed, and not a file. */
  readonly folder?: FolderChange;
}

export interface Found
  extends VersionPair, Pick<Observation, 'isUncaptured' | 'isSave' | 'folder'> {
  /** The version's ctime, if a later write has replaced the version on disk. */
  readonly changedAt?: number;
}

/**
 * Dates each version by its ctime, because `mv` and `tar` preserve the mtime. A ctime outside the time
 * between the two scans is ignored: either the file arrived in a moved folder, or its disk uses another
 * clock.
 */
export async function withWriteTimes(
  { host, cwd }: HostFolder,
  found: readonly Found[],
  scan: Scan,
  { clock, recent }: Capture,
): Promise<Observation[]> {
  const isGone = ({ after, folder }: Found): boolean => (folder ? !folder.isMade : !after);
  const witnessesOf = (one: Found): string[] =>
    isGone(one) && !isOutside(cwd, one.path) ? ['', ...ancestorsOf(one.path)] : [one.path];
  const info = await host.disk.inspect(cwd, [...new Set(found.flatMap(witnessesOf))]);

  const between = { earliest: scan.previous.startedAt, latest: scan.endedAt };
  const spanOf = (changedAt = NaN): typeof between | null => {
    const at = changedAt - clock.aheadMs;
    const earliest = Math.max(Math.floor(at - clock.errorMs), between.earliest);
    const latest = Math.min(at + clock.errorMs + timestampResolutionOf(changedAt), between.latest);
    return earliest <= latest ? { earliest, latest } : null;
  };

  return found.map((one) => {
    const witness = witnessesOf(one).findLast((path) => info.has(path));
    const last = spanOf(one.changedAt ?? info.get(witness ?? one.path)?.changedAt);
    // The file may have been written again while git read it, so the ctime from before the read is the lower
    // bound. A deleted file has no ctime, but the ctime of its nearest remaining folder is an upper bound.
    const first =
      isGone(one) || one.folder
        ? null
        : (spanOf(one.changedAt ?? recent.get(one.path)?.changedAt) ?? last);
    const { earliest } = first ?? between;
    const { latest } = last ?? between;
    return { ...one, scan, earliest, latest, isExact: !!first && latest - earliest <= exactMs };
  });
}

// What a look at the folder found changed, and when each of those versions was written.
import { isOutside } from '../../base/path-rules';
import { ancestorsOf } from '../../base/relative-paths';
import type { Capture } from '../../checkpoints/capture/capturer';
import type { FolderChange } from '../../checkpoints/difference';
import type { Pair } from '../../checkpoints/paired-changes';
import { tickOf } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';

/** A time that is known this closely can be compared with the start of a call. */
const exactMs = 50;

/** All times are on this machine's clock. */
export interface Look extends Pick<Capture, 'startedAt' | 'endedAt'> {
  /** The look before, which saw the earlier versions. */
  readonly previous: Pick<Capture, 'startedAt' | 'endedAt'>;
  /** A look in between failed, so this one did not closely follow the calls that it covers. */
  readonly followsFailure: boolean;
  /** A command that the session had running in the background at either look. */
  readonly background: string | undefined;
}

export interface Sighting extends Pair {
  readonly look: Look;
  /** The version was written between these two times. */
  readonly earliest: number;
  readonly latest: number;
  readonly isExact: boolean;
  readonly isUncaptured?: boolean;
  /** Set if it is a folder that came or went, and no file. */
  readonly folder?: FolderChange;
}

type Found = Pair & Pick<Sighting, 'isUncaptured' | 'folder'>;

/**
 * Dates each version by its ctime, since `mv` and `tar` keep the mtime. A ctime that lies outside the
 * two looks is not believed: the file came with a moved folder, or its disk has another clock.
 */
export async function dated(
  { host, cwd }: HostFolder,
  found: readonly Found[],
  look: Look,
  { clock, recent }: Capture,
): Promise<Sighting[]> {
  const isGone = ({ after, folder }: Found): boolean => (folder ? !folder.isMade : !after);
  const witnessesOf = (one: Found): string[] =>
    isGone(one) && !isOutside(cwd, one.path) ? ['', ...ancestorsOf(one.path)] : [one.path];
  const facts = await host.disk.inspect(cwd, [...new Set(found.flatMap(witnessesOf))]);

  const between = { earliest: look.previous.startedAt, latest: look.endedAt };
  const spanOf = (changedAt = NaN): typeof between | null => {
    const at = changedAt - clock.aheadMs;
    const earliest = Math.max(Math.floor(at - clock.errorMs), between.earliest);
    const latest = Math.min(at + clock.errorMs + tickOf(changedAt), between.latest);
    return earliest <= latest ? { earliest, latest } : null;
  };

  return found.map((one) => {
    const witness = witnessesOf(one).findLast((path) => facts.has(path));
    const last = spanOf(facts.get(witness ?? one.path)?.changedAt);
    // The file may have been written again while git read it. A deletion has no time of its own,
    // but it came no later than the last change to the nearest folder that is left.
    const first =
      isGone(one) || one.folder ? null : (spanOf(recent.get(one.path)?.changedAt) ?? last);
    const { earliest } = first ?? between;
    const { latest } = last ?? between;
    return { ...one, look, earliest, latest, isExact: !!first && latest - earliest <= exactMs };
  });
}

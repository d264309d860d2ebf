// Decides who wrote each file version that a turn's scans observed: the turn, someone else, or possibly
// either. `FolderScans` calls `attribute` after each scan that found changes, and again when the turn ends.
//
// Invariant: a version is attributed to the turn only on evidence, meaning that a tool call named the file or
// that a short command was running when the file was written. Anything that may be the user's work is marked
// as uncertain or as someone else's, and a default Undo keeps both kinds.
//
// If attribution throws, the scan fails. A later scan covers the same time, and a turn whose closing scan
// fails stays open and keeps its Undo.
import assert from 'node:assert';
import { shortened } from '../../base/shortened';
import type { Attribution } from '../../checkpoints/change-sets';
import type { Version } from '../../checkpoints/checkpoint';
import { commandOf, edgeMs, isEdit, type StartedCall } from './call-log';
import type { NamedFiles } from './named-files';
import type { Observation } from './write-times';

/** A scan that ended at most this long before a call shows the folder as the call found it. */
export const justBeforeMs = 250;
/** Agents announce some calls late, so a call may have written its file this long before the announcement. */
const lateMs = 2000;

/** Longer than any pause between two scans of a running turn. */
const longGapMs = 45_000;

export const doubts = {
  during: (command: string) =>
    `Changed while \`${shortened(command.replace(/\s+/g, ' '), 60)}\` ran`,
  background: (command: string) => `${doubts.during(command)} in the background`,
  otherSession: 'Changed while another session was working here too',
  edge: 'Changed around the time of a tool call',
  unreported: 'Changed beyond what the agent reported',
  unannounced: 'Changed during the turn, by an agent that reports no tool calls',
  followedHead: 'Only followed HEAD, as in a pull, a rebase or a switch of branch',
  fromStash: 'Came from a stash that has been popped or dropped, so no other copy is left',
  cutOff: 'Changed during the turn or after it was cut off',
};

/** One turn's tool calls, and the files that they name. */
export interface TurnCalls {
  readonly calls: readonly StartedCall[];
  readonly files: NamedFiles;
}

export interface Evidence extends TurnCalls {
  /** Other sessions' turns that ran at the same time in this folder, or in a folder above or inside it. */
  readonly neighbours: readonly TurnCalls[];
  readonly announcesCalls: boolean;
  readonly shortCommandMs: number;
  /** Applies reported edits to the earlier version. Returns null if the later version lacks them. */
  readonly withEdits: (
    observation: Observation,
    diffs: StartedCall['diffs'],
  ) => Promise<Version | null>;
}

export interface Verdict extends Attribution {
  /** The command that wrote the version, or all the commands that may have written it. */
  readonly command?: { readonly text: string; readonly namesFile: boolean };
}

export type AttributedObservation = Observation & Verdict;

const byEdit: Verdict = { isNamedByEdit: true };

/** Takes observations oldest first. A version that mixes a reported edit with other changes is split. */
export async function attribute(
  observations: readonly Observation[],
  evidence: Evidence,
): Promise<AttributedObservation[]> {
  for (const { calls, files } of [evidence, ...evidence.neighbours]) {
    const isResolved = (call: StartedCall) => files.targetsOf(call).length === call.paths.length;
    assert(
      calls.filter(isEdit).every(isResolved),
      'The paths of edit calls must be resolved first.',
    );
  }
  const found = new Set<string>();
  const steps: AttributedObservation[] = [];
  for (const [scan, seen] of Map.groupBy(observations, (observation) => observation.scan)) {
    const isNear = (call: StartedCall): boolean =>
      call.mayHaveBegunAt <= scan.endedAt && endOf(call) + edgeMs >= scan.previous.startedAt;
    const near = <One extends TurnCalls>(actor: One): One => ({
      ...actor,
      calls: actor.calls.filter(isNear),
    });
    const nearby = { ...near(evidence), neighbours: evidence.neighbours.map(near) };
    for (const observation of seen) {
      steps.push(...(await new VersionAttribution(observation, nearby, found).decide()));
    }
  }
  return steps;
}

/** Decides who wrote one observed version of a file. */
class VersionAttribution {
  readonly #key: string;

  constructor(
    private readonly seen: Observation,
    private readonly evidence: Evidence,
    /** The edits already found in earlier versions, each as a call's id followed by a file's key. */
    private readonly found: Set<string>,
  ) {
    this.#key = evidence.files.keyOf(seen.path);
  }

  async decide(): Promise<AttributedObservation[]> {
    const { seen, evidence } = this;
    if (seen.isSave) return [{ ...seen, isOthers: true }];
    const edits = evidence.calls.filter(
      (call) => isEdit(call) && call.status !== 'failed' && this.#isNamedBy(call),
    );
    const expected = edits.filter((call) => !this.found.has(call.id + this.#key));
    const isWhollyOwn = !this.#isContested() && edits.some((call) => this.#isAllItsWork(call));

    const edited = isWhollyOwn ? null : await this.#withReported(expected);
    if (isWhollyOwn || (edited && edited.id === seen.after?.id)) {
      for (const call of expected.filter((one) => this.#fitsInTime(one))) {
        this.found.add(call.id + this.#key);
      }
      return [{ ...seen, ...byEdit }];
    }

    // If the version may contain one of the turn's edits, it is uncertain rather than someone else's.
    const verdict = this.#byTime();
    const mayHoldEdit = edited
      ? !edits.some(({ isAwaited }) => isAwaited)
      : expected.some((call) => this.#diffsOf(call).length === 0 || this.#fitsInTime(call));
    const isVague = verdict.isOthers || verdict.doubt === doubts.edge;
    const rest = mayHoldEdit && isVague ? { doubt: doubts.unreported } : verdict;
    if (!edited) return [{ ...seen, ...rest }];
    return [
      { ...seen, after: edited, ...byEdit },
      { ...seen, before: edited, ...rest },
    ];
  }

  /** Whether only this edit call can have written the file since the previous scan. */
  #isAllItsWork(call: StartedCall): boolean {
    const { before, after } = this.seen;
    if (!this.#fitsInTime(call)) return false;
    if (call.isAwaited || !after) return true;
    const diffs = this.#diffsOf(call);
    return before
      ? diffs.length === 0 && this.#wasScannedBefore(call)
      : !diffs.some(({ oldText }) => oldText);
  }

  /**
   * Finds the longest run of reported edits that the version contains. Agents announce several edits at once,
   * so only the first few may have run when the folder was scanned.
   */
  async #withReported(edits: readonly StartedCall[]): Promise<Version | null> {
    const reporting = edits.filter((call) => this.#diffsOf(call).length > 0);
    for (let count = reporting.length; count > 0; count--) {
      const calls = reporting.slice(0, count);
      const diffs = calls.flatMap((call) => this.#diffsOf(call));
      const edited = await this.evidence.withEdits(this.seen, diffs);
      if (!edited) continue;
      for (const { id } of calls) this.found.add(id + this.#key);
      return edited;
    }
    return null;
  }

  #byTime(): Verdict {
    const { calls, announcesCalls, shortCommandMs } = this.evidence;
    const commands = calls.filter((call) => !isEdit(call));
    const naming = commands.find((call) => this.#isNamedBy(call) && this.#fitsInTime(call));
    const running = commands.filter((call) => this.#ranThroughout(call));
    const isShort = ({ beganAt, endedAt }: StartedCall): boolean =>
      (endedAt ?? Infinity) - beganAt < shortCommandMs;
    const certain = naming ?? running.find(isShort);
    const sole = certain ?? running[0];
    const suspects = sole ? [sole] : commands.filter((call) => this.#mayHaveRun(call));

    if (suspects.length > 0) {
      const text = suspects.map(commandOf).join('; ');
      const command = { text, namesFile: !!naming };
      if (this.#isContested()) return { doubt: doubts.otherSession, command };
      if (certain && !this.#followsLongGap(certain)) return { command };
      return { doubt: running.length > 0 ? doubts.during(text) : doubts.edge, command };
    }
    if (this.#isContested()) return { isOthers: true };
    if (calls.some((call) => this.#mayHaveRun(call))) return { doubt: doubts.edge };
    const { background } = this.seen.scan;
    if (background) return { doubt: doubts.background(background) };
    return announcesCalls ? { isOthers: true } : { doubt: doubts.unannounced };
  }

  /** Whether a call of another session could have written the version. */
  #isContested(): boolean {
    return this.evidence.neighbours.some(({ calls, files }) =>
      calls.some(
        (call) =>
          this.#mayHaveRun(call) && (!isEdit(call) || files.names(call, this.#key, this.seen)),
      ),
    );
  }

  #isNamedBy(call: StartedCall): boolean {
    return this.evidence.files.names(call, this.#key, this.seen);
  }

  #diffsOf(call: StartedCall): StartedCall['diffs'] {
    return this.evidence.files.diffsFor(call, this.#key);
  }

  #mayHaveRun(call: StartedCall): boolean {
    const { earliest, latest } = this.seen;
    return latest >= call.mayHaveBegunAt && earliest <= endOf(call) + edgeMs;
  }

  /** Whether a call that names the file can have written this version, which no scan saw before the call. */
  #fitsInTime(call: StartedCall): boolean {
    const { earliest, latest, scan } = this.seen;
    const from = Math.max(call.mayHaveBegunAt, call.beganAt - lateMs);
    const wasSeenBefore =
      !call.isLate && scan.endedAt <= (call.isAwaited ? call.beganAt : call.announcedAt);
    return latest >= from && earliest <= endOf(call) && !wasSeenBefore;
  }

  /** Whether the call ran at every moment at which the version can have been written. */
  #ranThroughout(call: StartedCall): boolean {
    const { earliest, latest, isExact, scan } = this.seen;
    if (call.isLate || scan.endedAt <= call.beganAt) return false;
    if (latest < call.beganAt || earliest > endOf(call)) return false;
    if (isExact) return earliest >= call.beganAt || call.isAwaited;
    return !scan.followsFailure && (call.isAwaited || this.#wasScannedBefore(call));
  }

  /** If so, the version may also hold edits that the user made before the call, as when an agent wakes up. */
  #followsLongGap({ beganAt, isAwaited }: StartedCall): boolean {
    return !isAwaited && beganAt - this.seen.scan.previous.endedAt > longGapMs;
  }

  #wasScannedBefore({ beganAt }: StartedCall): boolean {
    return beganAt - this.seen.scan.previous.endedAt <= justBeforeMs;
  }
}

function endOf({ endedAt }: StartedCall): number {
  return endedAt ?? Date.now();
}

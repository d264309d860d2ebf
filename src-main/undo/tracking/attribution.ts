// Whose change each version of a file is. A version is the turn's own only on evidence. Whatever may
// be the user's work is uncertain or someone else's, and a default Undo keeps both.
import { shortened } from '../../base/shortened';
import type { Attribution } from '../../checkpoints/change-sets';
import type { Version } from '../../checkpoints/checkpoint';
import { commandOf, edgeMs, isEdit, type StartedCall } from './call-log';
import type { NamedFiles } from './named-files';
import type { Sighting } from './sightings';

/** A look that ended this long before a call began still counts as just before it. */
export const justBeforeMs = 250;
/** How long before its announcement a call may have written a file that it names. */
const lateMs = 2000;

export const doubts = {
  during: (command: string) =>
    `Changed while \`${shortened(command.replace(/\s+/g, ' '), 60)}\` ran`,
  background: (command: string) => `${doubts.during(command)} in the background`,
  otherSession: 'Changed while another session was working here too',
  edge: 'Changed around the time of a tool call',
  unreported: 'Changed beyond what the agent reported',
  unannounced: 'Changed during the turn, by an agent that reports no tool calls',
  followedHead: 'Only followed HEAD, as in a pull or a switch of branch',
  fromStash: 'Came from a stash that has been popped or dropped, so no other copy is left',
  cutOff: 'Changed during the turn or after it was cut off',
};

/** One turn's calls. */
export interface Actor {
  readonly calls: readonly StartedCall[];
  readonly files: NamedFiles;
}

export interface Evidence extends Actor {
  /** The turns of other sessions that worked in this folder meanwhile, or in one above or below. */
  readonly neighbours: readonly Actor[];
  readonly announcesCalls: boolean;
  readonly shortCommandMs: number;
  /** The earlier version with these edits applied, if the later version holds them. */
  readonly withEdits: (sighting: Sighting, diffs: StartedCall['diffs']) => Promise<Version | null>;
}

export interface Verdict extends Attribution {
  /** The command that wrote the version, or all those that may have. */
  readonly command?: { readonly text: string; readonly namesFile: boolean };
}

export type Step = Sighting & Verdict;

const byEdit: Verdict = { isNamedByEdit: true };

/** Takes the sightings in their order. One that holds an edit of the turn's and more becomes two steps. */
export async function attribute(
  sightings: readonly Sighting[],
  evidence: Evidence,
): Promise<Step[]> {
  const found = new Set<string>();
  const steps: Step[] = [];
  for (const [look, seen] of Map.groupBy(sightings, (sighting) => sighting.look)) {
    const isNear = (call: StartedCall): boolean =>
      call.mayHaveBegunAt <= look.endedAt && endOf(call) + edgeMs >= look.previous.startedAt;
    const near = <One extends Actor>(actor: One): One => ({
      ...actor,
      calls: actor.calls.filter(isNear),
    });
    const nearby = { ...near(evidence), neighbours: evidence.neighbours.map(near) };
    for (const sighting of seen) steps.push(...(await new Case(sighting, nearby, found).decide()));
  }
  return steps;
}

/** The question of who wrote one version. */
class Case {
  readonly #key: string;

  constructor(
    private readonly seen: Sighting,
    private readonly evidence: Evidence,
    /** The edits that have been found in an earlier version, each as its call's id and its file. */
    private readonly found: Set<string>,
  ) {
    this.#key = evidence.files.keyOf(seen.path);
  }

  async decide(): Promise<Step[]> {
    const { seen, evidence } = this;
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

    // Where the edit cannot be told from the rest, the version is not simply someone else's.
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

  /** Whether nobody else can have written the file between the last look and the end of this edit. */
  #isAllItsWork(call: StartedCall): boolean {
    const { before, after } = this.seen;
    if (!this.#fitsInTime(call)) return false;
    if (call.isAwaited || !after) return true;
    const diffs = this.#diffsOf(call);
    return before
      ? diffs.length === 0 && this.#wasLookedAtBefore(call)
      : !diffs.some(({ oldText }) => oldText);
  }

  /** Of several edits that were announced together, only the first few may have run so far. */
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
      if (certain) return { command };
      return { doubt: running.length > 0 ? doubts.during(text) : doubts.edge, command };
    }
    if (this.#isContested()) return { isOthers: true };
    if (calls.some((call) => this.#mayHaveRun(call))) return { doubt: doubts.edge };
    const { background } = this.seen.look;
    if (background) return { doubt: doubts.background(background) };
    return announcesCalls ? { isOthers: true } : { doubt: doubts.unannounced };
  }

  /** Whether a call of another session could have written it. */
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

  /** For a file that the call names. Such a file is the call's, unless a look saw it before the call. */
  #fitsInTime(call: StartedCall): boolean {
    const { earliest, latest, look } = this.seen;
    const from = Math.max(call.mayHaveBegunAt, call.beganAt - lateMs);
    const wasSeenBefore =
      !call.isLate && look.endedAt <= (call.isAwaited ? call.beganAt : call.announcedAt);
    return latest >= from && earliest <= endOf(call) && !wasSeenBefore;
  }

  /** Whether the call ran at every moment at which the version can have been written. */
  #ranThroughout(call: StartedCall): boolean {
    const { earliest, latest, isExact, look } = this.seen;
    if (call.isLate || look.endedAt <= call.beganAt) return false;
    if (latest < call.beganAt || earliest > endOf(call)) return false;
    if (isExact) return earliest >= call.beganAt || call.isAwaited;
    return !look.followsFailure && (call.isAwaited || this.#wasLookedAtBefore(call));
  }

  #wasLookedAtBefore({ beganAt }: StartedCall): boolean {
    return beganAt - this.seen.look.previous.endedAt <= justBeforeMs;
  }
}

function endOf({ endedAt }: StartedCall): number {
  return endedAt ?? Date.now();
}

// Finds the turn that broke the check, by a binary search through the session's checkpoints.
import { randomUUID } from 'node:crypto';
import type { BisectView } from '#contract/checks';
import { Refused } from '#contract/reply';
import { nameOf } from '../base/relative-paths';
import type { TurnChangeSet } from '../checkpoints/change-sets';
import type { SavedCheckpoint } from '../checkpoints/checkpoint';
import { describeError } from '../database/storage-failure';
import { describeExit } from '../hosts/host';
import { openingOf } from '../undo/conflicts/line-authors';
import { settingsFor, type CheckParts, type CheckTarget } from './check-parts';
import type { NewResult } from './check-records';
import type { Bisect, CheckRun } from './check-runs';
import { judge, runLine } from './execute';
import { fingerprintAt, readFiles } from './fingerprint';
import { ScratchCopy } from './scratch-copy';

/** The files at one moment: just before a turn, or just after it. */
interface Moment {
  readonly turn: TurnChangeSet;
  readonly isAfter: boolean;
  readonly checkpoint: SavedCheckpoint;
  readonly fingerprint: string;
}

/** If one of these files differs between two moments, the set-up has to run again. */
const dependencyFile =
  /^(package\.json|pyproject\.toml|requirements.*\.txt|Gemfile|go\.(mod|sum)|.*[.-]lock(\.\w+|b)?)$/;

export function startBisect(parts: CheckParts, target: CheckTarget): void {
  const { checkRuns, publish } = parts;
  const { sessionId, workspaceId } = target;
  if (!sessionId) throw new Refused('invalid', 'This draft has no turns yet.');
  if (checkRuns.bisects.get(sessionId)?.view.phase === 'running') return;
  const bisect: Bisect = {
    stop: new AbortController(),
    view: { phase: 'running', run: 0, most: 0, doing: 'Reading the checkpoints' },
  };
  const show = (view: BisectView): void => {
    bisect.view = view;
    if (!checkRuns.isClosed) publish({ type: 'check', workspaceId });
  };
  checkRuns.bisects.set(sessionId, bisect);
  show(bisect.view);
  void checkRuns
    .track(search(parts, target, sessionId, bisect.stop, show))
    .catch((error: unknown) => ({ text: describeError(error), turnId: null }))
    .then((answer) => show({ phase: 'ended', ...answer }));
}

async function search(
  parts: CheckParts,
  target: CheckTarget,
  sessionId: string,
  stop: AbortController,
  show: (view: BisectView) => void,
) {
  const { checkRecords } = parts;
  const now = await readFiles(parts, target, stop.signal);
  if (checkRecords.find(target, now.fingerprint)?.hasPassed !== false) {
    throw new Refused(
      'conflict',
      'The check is not known to fail on the files as they are now. Run the check first.',
    );
  }
  const moments = await momentsOf(parts, target, sessionId, stop.signal);
  const known = moments.map(({ fingerprint }) => checkRecords.find(target, fingerprint)?.hasPassed);
  // The first failing moment has an index above `passes` and at most `fails`. The index
  // `moments.length` stands for the current files.
  let passes = known.lastIndexOf(true);
  const firstKnown = known.indexOf(false, passes + 1);
  let fails = firstKnown < 0 ? moments.length : firstKnown;
  const most = Math.ceil(Math.log2(fails - passes));
  let isInDoubt = false;

  const narrow = async (copy: ScratchCopy): Promise<void> => {
    const tester = new MomentTester(parts, target, copy, stop);
    for (let run = 1; fails - passes > 1; run++) {
      const middle = Math.floor((passes + fails) / 2);
      const moment = moments[middle] as Moment;
      const place = `${moment.isAfter ? 'after' : 'before'} “${openingOf(parts, moment.turn)}”`;
      const hasPassed = await tester.test(moment, (step) =>
        show({ phase: 'running', run, most, doing: `${step} the files ${place}` }),
      );
      [passes, fails] = hasPassed ? [middle, fails] : [passes, middle];
    }
    isInDoubt = !tester.canPass;
  };
  if (most > 0) await ScratchCopy.use(parts, target, narrow);

  const answer = answerFor(parts, moments, fails);
  const doubt =
    ' No run passed in the scratch copy, where no set-up ran. If the check needs dependencies, give the project a set-up command and try again.';
  return { ...answer, text: answer.text + (isInDoubt ? doubt : '') };
}

/**
 * Lists the session's moments, oldest first. A moment with the same files as the previous moment is
 * left out.
 */
async function momentsOf(
  parts: CheckParts,
  target: CheckTarget,
  sessionId: string,
  signal: AbortSignal,
): Promise<Moment[]> {
  const turns = parts.changeSets
    .turnsWithChanges(sessionId)
    .filter(({ storeId, progress }) => storeId === target.storeId && !progress);
  if (turns.length === 0) {
    throw new Refused(
      'not_found',
      'This session has no turn with checkpoints that changed a file.',
    );
  }
  const moments: Moment[] = [];
  for (const turn of turns.reverse()) {
    for (const [checkpoint, isAfter] of [
      [turn.opening, false],
      [turn.last, true],
    ] as const) {
      signal.throwIfAborted();
      const previous = moments.at(-1);
      if (JSON.stringify(previous?.checkpoint) === JSON.stringify(checkpoint)) continue;
      const fingerprint = await fingerprintAt(parts, target, checkpoint);
      if (fingerprint !== previous?.fingerprint) {
        moments.push({ turn, isAfter, checkpoint, fingerprint });
      }
    }
  }
  return moments;
}

function answerFor(
  parts: CheckParts,
  moments: readonly Moment[],
  fails: number,
): { text: string; turnId: string | null } {
  const moment = moments[fails];
  if (fails === 0) {
    return {
      text: 'The check failed from the start, before this session’s first change.',
      turnId: null,
    };
  }
  if (!moment) {
    return { text: 'No turn broke the check. An edit after the last turn did.', turnId: null };
  }
  const name = `“${openingOf(parts, moment.turn)}”`;
  if (!moment.isAfter) {
    return {
      text: `No turn broke the check. An edit between turns did, before ${name}.`,
      turnId: null,
    };
  }
  return { text: `The check first fails after the turn ${name}.`, turnId: moment.turn.id };
}

/** Checks moments in a scratch copy, and stores the results. */
class MomentTester {
  #setUpFor: string | undefined;
  /** The ignored files that the set-up wrote. Restoring a checkpoint that lacks these files deletes them. */
  #madeBySetUp: readonly string[] = [];
  #hasPassed = false;
  /**
   * Failures that may only mean that the copy lacks dependencies. They are stored once `canPass`
   * rules that out.
   */
  readonly #unstored: NewResult[] = [];

  constructor(
    private readonly parts: CheckParts,
    private readonly target: CheckTarget,
    private readonly copy: ScratchCopy,
    private readonly stop: AbortController,
  ) {}

  /** Whether the copy is known to have what the check needs. */
  get canPass(): boolean {
    return this.#hasPassed || this.#setUpFor !== undefined;
  }

  test({ checkpoint }: Moment, show: (step: string) => void): Promise<boolean> {
    const { parts, copy, stop } = this;
    const { workspaceId, sessionId, command } = this.target;
    const place = { ...this.target, folder: copy.folder };
    const run: CheckRun = {
      folderId: copy.folder.cwd,
      sessionId,
      stop,
      startedAt: null,
      output: '',
    };
    show('Waiting to check');
    return parts.checkRuns.run(run, async () => {
      await copy.restore(checkpoint);
      await this.#setUp(place, run, show);
      show('Checking');
      const { hasPassed, files, tookMs } = await judge(parts, place, run);
      const result = {
        id: randomUUID(),
        hasPassed,
        fingerprint: files.fingerprint,
        endedAt: Date.now(),
        tookMs,
        turnId: null,
      };
      const note = 'It ran in a scratch copy of these files.';
      this.#unstored.push({
        ...result,
        note,
        workspaceId,
        sessionId,
        command,
        folderId: run.folderId,
        output: run.output.toWellFormed(),
      });
      this.#hasPassed ||= hasPassed;
      if (this.canPass) for (const one of this.#unstored.splice(0)) parts.checkRecords.add(one);
      return hasPassed;
    });
  }

  async #setUp(place: CheckTarget, run: CheckRun, show: (step: string) => void): Promise<void> {
    const { parts } = this;
    const { setup } = settingsFor(parts, place.workspaceId);
    if (!setup || parts.catalog.find(place.sessionId ?? '')?.worktree?.isUntrusted) return;
    const { states, ignored } = await readFiles(parts, place, run.stop.signal);
    const dependencies = JSON.stringify(
      [...states].filter(([path]) => dependencyFile.test(nameOf(path))),
    );
    const isIntact = this.#madeBySetUp.every((path) => ignored.has(path));
    if (dependencies === this.#setUpFor && isIntact) return;
    show('Setting up');
    const exit = await runLine(parts, place.folder, setup, run);
    if (exit.code !== 0) {
      throw new Refused(
        'unavailable',
        `The project’s set-up ${describeExit(exit)} in the scratch copy, so the search has ended.`,
      );
    }
    const after = await readFiles(parts, place, run.stop.signal);
    this.#madeBySetUp = [...after.ignored].filter(
      (path) => !ignored.has(path) || this.#madeBySetUp.includes(path),
    );
    this.#setUpFor = dependencies;
    run.output = '';
  }
}

// Judges a night from its plan and its evidence. It reads nothing else, so a test can break each rule.
import type { Evidence, SessionEvidence } from './evidence';
import { fileOf, messageOf, steps, type Mishap, type PlannedSession } from './plan';

export interface Finding {
  readonly rule: 'ending' | 'order' | 'writes' | 'mishaps' | 'landing' | 'processes';
  /** A session's name, or `night`. */
  readonly about: string;
  readonly text: string;
}

const list = (items: readonly string[]) => items.join(', ') || 'nothing';

export const showsFinished = ({ shown }: SessionEvidence) =>
  shown.status === 'Idle' && shown.check === 'Passed' && shown.queue === '';

/** A session is finished and Passed, or it needs the user and says why. The plan says which. */
function* ending({ name, reason, tasks }: PlannedSession, session: SessionEvidence) {
  const { row, status, check, queue, transcript } = session.shown;
  const { tray } = session;
  if (!tray.endsWith(reason ? 'failed' : 'finished')) yield `The tray said “${tray}”.`;
  if (check === 'Passed' && !session.passesCheck) yield 'It shows Passed, but its check fails.';
  if (!reason) {
    if (!showsFinished(session)) yield `It shows ${status}, ${check}, and the queue “${queue}”.`;
    if (!row.includes('Check: Passed')) yield `Its row says “${row}”, and not Passed.`;
    for (const step of steps) {
      if (!(fileOf(name, step) in session.files)) yield `The work of ${step} is missing.`;
    }
    return;
  }
  if (status !== 'Failed' && check !== 'Failed') yield `It shows ${status} and ${check}.`;
  if (!row.includes('Failed')) yield `Its row says “${row}”, and does not call for the user.`;
  if (!reason.test(transcript)) yield `It does not give the reason ${reason}.`;
  for (const step of steps.filter((one) => !tasks.includes(one))) {
    const isHeld = queue.includes('Held') && queue.includes(messageOf(name, step));
    if (!isHeld) yield `The message for ${step} is not held in its queue.`;
  }
}

/** No message ran twice or out of order, by the model's account and by the commands' own. */
function* order({ name, tasks }: PlannedSession, { requests, commands }: SessionEvidence) {
  const stray = requests.find((one) => one.tasks.some((task, index) => task !== tasks[index]));
  const asked = (stray ?? requests.at(-1))?.tasks ?? [];
  if (list(asked) !== list(tasks)) yield `The model was asked ${list(asked)}, not ${list(tasks)}.`;

  const due = tasks.map((task) => fileOf(name, task)).filter((file) => commands.includes(file));
  if (list(commands) !== list(due)) yield `Its commands ran as ${list(commands)}.`;
}

/** Each write is on the card of the turn that made it, which is what lets the user undo it. */
function* writes(_: PlannedSession, { files, commands, shown }: SessionEvidence) {
  for (const file of new Set([...Object.keys(files), ...commands])) {
    const card = shown.cards.find((names) => names.includes(file));
    const written = `${file}\n`.repeat(commands.filter((one) => one === file).length);
    if (!card) yield `No turn’s card names ${file}.`;
    else if (files[file] !== written) yield `${file} is not as its turn left it.`;
  }
  for (const card of shown.cards) {
    const tasks = card.filter((file) => commands.includes(file));
    if (tasks.length > 1) yield `One card has the work of several turns: ${list(tasks)}.`;
  }
}

function hasHappened(mishap: Mishap, name: string, session: SessionEvidence): boolean {
  const { requests, failures } = session;
  const inTask = requests.filter(({ tasks }) => tasks.at(-1) === mishap.at);
  switch (mishap.kind) {
    case 'refusal':
      return inTask.some(({ answer }) => answer === mishap.status);
    case 'limit':
      return (
        inTask.some(({ answer }) => answer === 'limit') &&
        inTask.some(({ answer, isResumed }) => answer === 'reply' && isResumed)
      );
    case 'wake':
      return requests.some(({ tasks }) => tasks.at(-1) === 'wake-1');
    case 'breakage':
      return failures.includes(`${fileOf(name, mishap.at)}.rotten`);
    case 'kill':
      return session.wasKilled;
  }
}

/** A night in which nothing went wrong would prove nothing. */
function* mishaps({ name, mishaps: planned }: PlannedSession, session: SessionEvidence) {
  for (const mishap of planned) {
    if (!hasHappened(mishap, name, session)) yield `The ${mishap.kind} at ${mishap.at} never came.`;
  }
}

function* unattended({ closedAt, openedAt, push, sessions }: Evidence) {
  const isAtNight = ({ at }: { at: number }) => at >= closedAt && at <= openedAt;
  if (!push || !isAtNight(push)) yield 'The colleague did not push while the window was closed.';
  for (const [name, { requests }] of Object.entries(sessions)) {
    if (!requests.every(isAtNight)) yield `The agent of ${name} worked while a window was open.`;
  }
}

function* landing(plan: readonly PlannedSession[], evidence: Evidence) {
  const { main, push, sessions, landingErrors } = evidence;
  for (const { name, reason } of plan) {
    const files = Object.keys(sessions[name].files);
    const wrong = files.filter((file) => main.files.includes(file) === Boolean(reason));
    if (landingErrors[name]) yield `${name} did not land: ${landingErrors[name]}`;
    if (wrong.length > 0) yield `Main ${reason ? 'has the unfinished' : 'lacks'} ${list(wrong)}.`;
  }
  if (push && !main.commits.includes(push.commit)) yield 'Main lacks the colleague’s commit.';
  if (main.uncommitted.length > 0) yield `The project has uncommitted ${list(main.uncommitted)}.`;
  if (!main.passesCheck) yield 'The check fails on main.';
}

function* processes({ orphans, survivors }: Evidence) {
  for (const command of orphans) yield `“${command}” outlived its killed agent.`;
  for (const command of survivors) yield `“${command}” outlived the app.`;
}

const findings = (rule: Finding['rule'], about: string, texts: Iterable<string>): Finding[] =>
  [...texts].map((text) => ({ rule, about, text }));

/** The rules that depend on what the window shows of a session. */
export function judgeShown(planned: PlannedSession, session: SessionEvidence): Finding[] {
  return [
    ...findings('ending', planned.name, ending(planned, session)),
    ...findings('writes', planned.name, writes(planned, session)),
  ];
}

export function judge(plan: readonly PlannedSession[], evidence: Evidence): Finding[] {
  return [
    ...plan.flatMap((planned) => {
      const session = evidence.sessions[planned.name];
      return [
        ...judgeShown(planned, session),
        ...findings('order', planned.name, order(planned, session)),
        ...findings('mishaps', planned.name, mishaps(planned, session)),
      ];
    }),
    ...findings('mishaps', 'night', unattended(evidence)),
    ...findings('landing', 'night', landing(plan, evidence)),
    ...findings('processes', 'night', processes(evidence)),
  ];
}

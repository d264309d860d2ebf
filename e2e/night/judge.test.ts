import { expect, test } from 'vitest';
import { judge } from './judge';
import { fileOf, fullNight, messageOf, steps } from './plan';

/** The evidence that a session leaves if all goes as planned. */
function asPlanned({ name, tasks, mishaps, reason }) {
  const commands = tasks.map((task) => fileOf(name, task));
  const requests = tasks.flatMap((task, index) => {
    const request = { at: 5, tasks: tasks.slice(0, index + 1), isResumed: false, answer: 'reply' };
    const refusals = mishaps
      .filter(({ at, kind }) => at === task && ['refusal', 'limit'].includes(kind))
      .map(({ status = 'limit' }) => ({ ...request, answer: status }));
    const isResumed = refusals.some(({ answer }) => answer === 'limit');
    return [...refusals, { ...request, isResumed }];
  });
  const held = steps.filter((step) => !tasks.includes(step));
  return {
    requests,
    commands,
    failures: mishaps
      .filter(({ kind }) => kind === 'breakage')
      .map(({ at }) => `${fileOf(name, at)}.rotten`),
    files: Object.fromEntries(commands.map((file) => [file, `${file}\n`])),
    passesCheck: true,
    wasKilled: mishaps.some(({ kind }) => kind === 'kill'),
    tray: `${name}: ${reason ? 'failed' : 'finished'}`,
    shown: {
      row: reason ? 'Failed' : 'Check: Passed',
      status: reason ? 'Failed' : 'Idle',
      check: reason ? 'Changed since' : 'Passed',
      transcript: reason?.source ?? '',
      queue: held.map((step) => `Held ${messageOf(name, step)}`).join(''),
      cards: commands.map((file) => [file]),
    },
  };
}

function goodNight() {
  const sessions = Object.fromEntries(fullNight.map((one) => [one.name, asPlanned(one)]));
  const finished = fullNight.filter(({ reason }) => !reason);
  const files = finished.flatMap(({ name }) => sessions[name].commands);
  return {
    closedAt: 1,
    openedAt: 9,
    push: { at: 5, commit: 'pushed' },
    sessions,
    landingErrors: {},
    main: { files, commits: ['pushed'], uncommitted: [], passesCheck: true },
    orphans: [],
    survivors: [],
  };
}

test('a night that went as planned has no findings', () => {
  expect(judge(fullNight, goodNight())).toEqual([]);
});

function dropRequests(session, isDropped) {
  session.requests = session.requests.filter((request) => !isDropped(request));
}

// Each way to spoil the evidence is given the sessions by name, and the whole night.
const spoilers = {
  ending: {
    'a session still runs': ({ peach }) => (peach.shown.status = 'Running'),
    'a finished session is not checked': ({ peach }) => (peach.shown.check = 'Changed since'),
    'a row does not say Passed': ({ peach }) => (peach.shown.row = 'Unread'),
    'Passed is untrue': ({ peach }) => (peach.passesCheck = false),
    'a message is still queued': ({ peach }) => (peach.shown.queue = 'Plant the peach, step-3'),
    'the tray shows work that never ends': ({ peach }) => (peach.tray = 'peach: running'),
    'a step left no work': ({ peach }) => {
      delete peach.files[peach.commands.pop()];
    },
    'a failed session looks idle': ({ medlar }) => (medlar.shown.status = 'Idle'),
    'a row does not call for the user': ({ medlar }) => (medlar.shown.row = ''),
    'the tray calls a failure finished': ({ walnut }) => (walnut.tray = 'walnut: finished'),
    'no reason is given': ({ medlar }) => (medlar.shown.transcript = 'All tests pass.'),
    'a held message is lost': ({ medlar }) => (medlar.shown.queue = ''),
  },
  order: {
    'a message is sent twice': ({ peach }) => peach.requests.at(-1).tasks.push('step-3'),
    'two messages are swapped': ({ peach }) => peach.requests.at(-1).tasks.reverse(),
    'a message is never sent': ({ peach }) => peach.requests.pop(),
    'commands run out of order': ({ peach }) => peach.commands.reverse(),
    'a command runs twice': ({ peach }) => {
      peach.commands.push('peach-step-3');
      peach.files['peach-step-3'] += 'peach-step-3\n';
    },
  },
  writes: {
    'a file is on no card': ({ medlar }) => (medlar.files.stray = ''),
    'a file changes after its turn': ({ peach }) => (peach.files['peach-step-1'] += 'more'),
    'a wake-up has no turn of its own': ({ quince: { shown } }) => {
      shown.cards = [shown.cards.slice(0, 2).flat(), ...shown.cards.slice(2)];
    },
  },
  mishaps: {
    'no 429': ({ damson }) => dropRequests(damson, ({ answer }) => answer === 429),
    'no 529': ({ peach }) => dropRequests(peach, ({ answer }) => answer === 529),
    'no limit': ({ hazel }) => dropRequests(hazel, ({ answer }) => answer === 'limit'),
    'no resume': ({ hazel }) => dropRequests(hazel, ({ isResumed }) => isResumed),
    'no wake-up': ({ quince }) => dropRequests(quince, ({ tasks }) => tasks.at(-1) === 'wake-1'),
    'no failed check': ({ damson }) => (damson.failures = []),
    'no kill': ({ medlar }) => (medlar.wasKilled = false),
    'no push': (_, night) => (night.push = null),
    'work is done with the window open': ({ peach }) => (peach.requests[0].at = 10),
  },
  landing: {
    'a step is refused': (_, night) => (night.landingErrors.peach = 'Merge is disabled.'),
    'finished work is not on main': (_, { main }) => main.files.pop(),
    'unfinished work is on main': (_, { main }) => main.files.push('walnut-step-1'),
    'the colleague’s commit is lost': (_, { main }) => (main.commits = []),
    'the project is left dirty': (_, { main }) => main.uncommitted.push('stray'),
    'the check fails on main': (_, { main }) => (main.passesCheck = false),
  },
  processes: {
    'a tool outlives its agent': (_, night) => night.orphans.push('sleep 3600'),
    'an agent outlives the app': (_, night) => night.survivors.push('codex-acp'),
  },
};

for (const [rule, ways] of Object.entries(spoilers)) {
  test.for(Object.entries(ways))(`the rule “${rule}” alone is broken if %s`, ([, spoil]) => {
    const night = goodNight();
    spoil(night.sessions, night);
    expect(judge(fullNight, night).map((finding) => finding.rule)).toEqual([rule]);
  });
}

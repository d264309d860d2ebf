import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { launch, until } from '../../testing/in-process';

const hour = 3_600_000;
const limitWords = 'You’ve hit your 5-hour limit';

/** Moves the wall clock and leaves timers alone, as a suspend or a change of the system's time does. */
function moveClock(ms: number) {
  const now = Date.now();
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(now + ms);
}

/** What Claude Code sends at a limit. */
const limitSteps = (resetsAt: number) => [
  {
    update: {
      sessionUpdate: 'usage_update',
      used: 0,
      size: 100,
      _meta: {
        '_claude/rateLimit': {
          status: 'rejected',
          resetsAt: (resetsAt - hour / 2) / 1000,
          unifiedWindows: {
            five_hour: { utilization: 1, resetsAt: (resetsAt - hour / 2) / 1000 },
            seven_day: { utilization: 1, resetsAt: resetsAt / 1000 },
            unused: { utilization: 0.2, resetsAt: (resetsAt + hour) / 1000 },
          },
        },
      },
    },
  },
  { say: limitWords },
  { claudeMessage: { terminal_reason: 'api_error', result: limitWords } },
  { error: limitWords, data: { errorKind: 'rate_limit' } },
];

const short = (texts: string[]) =>
  texts.map((text) => (text.startsWith('The last turn') ? 'resume' : text));

function resume(window, more = {}) {
  const { turnId } = window.stores.transcript.state
    .getState()
    .items.findLast(({ body }) => body.type === 'ending');
  return window.request('resumeTurn', {
    sessionId: window.sessionId,
    turnId,
    profile: window.editor.content.profile,
    ...more,
  });
}

/** Sends `one`, which fails with these steps, and `two` behind it. */
async function failing(steps, settings = {}) {
  const launched = await launch();
  const { window, agent, scratch } = launched;
  scratch.settings({
    agents: { scripted: agent.definition, other: { ...agent.definition, name: 'Other' } },
    ...settings,
  });
  agent.plan({ reportsState: true });
  agent.on('one', { gate: 'fail' }, ...steps);
  await window.send('one');
  await window.send('two');
  agent.open('fail');
  await window.status('failed');
  return launched;
}

describe('a failure', () => {
  test('that Codex reports as a success fails the turn, is said once, and holds the queue', async () => {
    const status = {
      sessionUpdate: 'session_info_update',
      _meta: { codex: { threadStatus: { type: 'systemError' } } },
    };
    const { window, agent } = await failing([
      { update: status },
      { say: 'last status: 429 Too Many Requests\n\n' },
    ]);
    expect(window.texts('ending')).toEqual([
      expect.stringMatching(/^The model’s provider .*\nlast status: 429 Too Many Requests$/),
    ]);
    expect([window.texts('assistant'), agent.texts]).toEqual([[], ['one']]);
    expect(window.operations('held')).toHaveLength(1);
  });

  test('of the model is a receipt, and Resume turn goes once, ahead of the held queue', async () => {
    const { window, agent } = await failing([
      { error: 'API Error: 529 Overloaded', data: { errorKind: 'server_error' } },
    ]);
    expect(window.operations('failed', 'unknown')).toEqual([]);
    await Promise.all([resume(window), resume(window)]);
    await window.act(window.operations('held')[0], 'continue');
    await window.quiet();
    await resume(window);
    await window.quiet();
    expect(short(agent.texts)).toEqual(['one', 'resume', 'two']);
    expect(agent.texts[1]).toContain('overloaded. The user did not stop it.');
  });

  test('is preceded by its retries, which show until output comes', async () => {
    const { window, agent } = await launch();
    const retry = { subtype: 'api_retry', attempt: 3, max_retries: 10, error_status: 529 };
    agent.plan({ reportsState: true });
    agent.on('go', { claudeMessage: retry }, { gate: 'on' }, { say: 'Back' }, { gate: 'end' });
    await window.send('go');
    await until(() => window.activity.retry === 'Overloaded, retry 3 of 10');
    agent.open('on');
    await until(() => window.activity.retry === null);
    expect(window.session.status).toBe('running');
  });
});

test.each([
  ['Resume turn', (window) => resume(window)],
  ['the next message', (window) => window.send('next')],
])('after a crash, %s tells the agent that it was a crash', async (_, goOn) => {
  const { main, window, agent } = await launch();
  agent.on('go', { say: 'Working' }, { gate: 'never' });
  await window.send('go');
  await until(() => window.texts('assistant').length > 0);
  const back = await (await main.crash()).window(window.editor.id);
  await back.quiet();
  await goOn(back);
  await back.quiet();
  expect(agent.prompts).toHaveLength(2);
  expect(JSON.stringify(agent.prompts[1].prompt)).toContain('crashed. The user did not stop it.');
});

describe('a usage limit', () => {
  const resetsAt = () => Math.round((Date.now() + hour) / 1000) * 1000;

  test('holds the queue, and Resume at waits 15 s beyond the last used-up window', async () => {
    const reset = resetsAt();
    const { window, agent } = await failing(limitSteps(reset));
    expect(window.items.slice(1)).toMatchObject([{ type: 'ending', limit: { resetsAt: reset } }]);
    expect(window.operations('held')).toHaveLength(1);

    await resume(window, { afterReset: true });
    await window.wire.drained();
    expect(window.operations('queued').map(({ notBefore }) => notBefore)).toEqual([
      reset + 15_000,
      null,
    ]);
    expect([window.session.waitsUntil, agent.texts]).toEqual([reset + 15_000, ['one']]);
    moveClock(hour + 20_000);
    await window.quiet();
    expect(short(agent.texts)).toEqual(['one', 'resume', 'two']);
    expect(window.session.waitsUntil).toBeNull();
  });

  test('resumes by itself with the setting, and gives up after two refusals', async () => {
    const { window, agent } = await failing(limitSteps(resetsAt()), { resumeAfterLimit: true });
    for (const endings of [2, 3]) {
      expect(window.operations('queued')).toHaveLength(2);
      agent.plan({ otherwise: [limitSteps(resetsAt() + 2 * hour)] });
      moveClock(window.session.waitsUntil - Date.now());
      await until(() => window.texts('ending').length === endings && !window.session.turnId);
    }
    expect(short(agent.texts)).toEqual(['one', 'resume', 'resume']);
    expect([window.operations('queued').length, window.operations('held').length]).toEqual([0, 1]);
    expect(window.texts('notice')).toEqual([expect.stringContaining('after two tries')]);
  });

  test('that a wake-up reaches again keeps the resume that the user chose, and sends one', async () => {
    const [, ...refused] = limitSteps(resetsAt()).slice(0, 3);
    const { window, agent } = await failing([
      { wake: refused, after: 'wake' },
      ...limitSteps(resetsAt()),
    ]);
    await resume(window, { afterReset: true });
    agent.open('wake');
    await until(() => window.texts('ending').length === 2);
    moveClock(2 * hour);
    await window.quiet();
    expect(short(agent.texts)).toEqual(['one', 'resume', 'two']);
  });

  test('removing its resume holds the queue again', async () => {
    const { window } = await failing(limitSteps(resetsAt()), { resumeAfterLimit: true });
    await window.act(window.operations('queued')[0], 'remove');
    await window.quiet();
    expect(window.operations('held').map(({ message }) => message.text)).toEqual(['two']);
  });

  test('its resume does not release a message that the user removed and restored', async () => {
    const { window, agent } = await failing(limitSteps(resetsAt()));
    await window.act(await window.act(window.operations('held')[0], 'remove'), 'undo');
    await resume(window);
    await window.quiet();
    expect([short(agent.texts), window.operations('held').length]).toEqual([['one', 'resume'], 1]);
  });

  test('with no reset given is not resumed by itself', async () => {
    const { window } = await failing([{ error: 'Out of credits', code: -32003 }], {
      resumeAfterLimit: true,
    });
    expect(window.items.at(-1)).toMatchObject({ limit: { resetsAt: null } });
    expect(window.operations('queued')).toEqual([]);
  });

  test('a new prompt replaces its resume, and commands pass it in order', async () => {
    const { window, agent, scratch } = await failing(limitSteps(resetsAt()), {
      resumeAfterLimit: true,
    });
    await window.send('!until test -e open; do sleep 0.02; done');
    await window.send('!echo commit');
    await window.send('!echo push');
    scratch.write('orchard/open', '');
    await until(
      () =>
        window.items.some(({ output }) => output === 'push\n') && window.session.status === 'idle',
    );
    expect(window.texts('user').slice(2)).toEqual(['!echo commit', '!echo push']);
    expect(window.operations('queued')).toHaveLength(2);
    await window.turn('something else');
    expect(agent.texts).toEqual(['one', 'something else']);
    expect(window.operations('held').map(({ message }) => message.text)).toEqual(['two']);
    expect(window.session.waitsUntil).toBeNull();
  });

  test('Continue with… gives the other agent the transcript, and then the queue', async () => {
    const { window, agent } = await failing(limitSteps(resetsAt()), { resumeAfterLimit: true });
    window.choose({ agent: 'other' });
    await resume(window);
    await window.quiet();
    const [first, resumed, second] = agent.prompts;
    expect(short(agent.texts)).toEqual(['one', 'resume', 'two']);
    expect(resumed.prompt[0].text).toContain('User: one');
    expect([resumed.pid === first.pid, second.pid === resumed.pid]).toEqual([false, true]);
  });

  test('sessions that wait for one account resume one after another', async () => {
    const { main, window, agent } = await failing(limitSteps(resetsAt()), {
      resumeAfterLimit: true,
    });
    const other = await main.window();
    await other.send('one');
    await other.status('failed');
    agent.plan({ otherwise: [[{ say: 'Resumed' }, { gate: 'done' }]] });
    moveClock(2 * hour);
    await until(() => agent.texts.length === 3);
    for (const { sessionId } of [window, other]) main.parts.dispatcher.advance(sessionId);
    expect(main.parts.controllers.runningTurns()).toHaveLength(1);
    agent.open('done');
    await Promise.all([window.quiet(), other.quiet()]);
    expect(short(agent.texts).toSorted()).toEqual(['one', 'one', 'resume', 'resume', 'two']);
  });
});

describe('Send later', () => {
  async function timed() {
    const launched = await launch();
    const notBefore = Date.now() + hour;
    await launched.window.send('later', { notBefore });
    return { ...launched, notBefore };
  }

  test('lets other messages pass, and goes once across a suspend and a change of the clock', async () => {
    const { main, window, agent } = await timed();
    await window.send('now');
    await until(() => window.texts('assistant').length > 0 && window.session.status === 'idle');
    moveClock(-5 * hour);
    main.parts.dispatcher.advance(window.sessionId);
    expect(window.operations('queued')).toHaveLength(1);

    moveClock(20 * hour);
    await window.quiet();
    moveClock(-20 * hour);
    moveClock(20 * hour);
    await window.turn('last');
    expect(agent.texts).toEqual(['now', 'later', 'last']);
  });

  test('is held after a restart, and keeps its time', async () => {
    const { main, window, agent, notBefore } = await timed();
    const next = await main.restart();
    moveClock(2 * hour);
    const back = await next.window(window.editor.id);
    await back.quiet();
    expect([back.operations('held'), agent.texts]).toMatchObject([[{ notBefore }], []]);
    await back.act(back.operations('held')[0], 'continue');
    await back.quiet();
    expect(agent.texts).toEqual(['later']);
  });

  test('Send now does not wait for the time', async () => {
    const { window, agent } = await timed();
    await window.act(window.operations('queued')[0], 'send-now');
    await window.quiet();
    expect(agent.texts).toEqual(['later']);
  });
});

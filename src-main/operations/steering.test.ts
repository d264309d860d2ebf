import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';

/** A turn that runs until the gate `end` opens, with these steps before and after that. */
async function running(plan, before = [], after = []) {
  const launched = await launch();
  const { window, agent } = launched;
  agent.plan(plan);
  agent.on('go', { say: 'before' }, ...before, { gate: 'end' }, ...after);
  await window.send('go');
  await until(() => window.texts('assistant').length);
  return launched;
}

/** Every text that the agent's model has been given. */
const heard = (agent) => [...agent.texts, ...agent.seen('steered').map(({ text }) => `+${text}`)];
const phases = (main) =>
  main.rows('SELECT phase FROM operations ORDER BY rowid').map(({ phase }) => phase);
const onItsWay = ({ agent }) => until(() => agent.seen('_session/steering').length);
const toasts = (window) => window.stores.toasts.state.getState().toasts.map(({ text }) => text);

test.each(['push', 'pull'])(
  'by %s, a steer passes the queue and shows where it entered',
  async (steering) => {
    const pull = steering === 'pull' ? [{ drain: true }] : [];
    const { main, window, agent } = await running(
      { steering },
      [],
      [...pull, { gate: 'seen' }, { say: 'after' }],
    );
    await window.send('later');
    await window.send('one');
    await window.act(window.operations('queued')[1], 'steer');
    await window.send('two', { steers: true });
    agent.open('end');
    await until(() => agent.seen('steered').length === 2);
    agent.open('seen');
    await window.quiet();

    expect(heard(agent)).toEqual(['go', 'later', '+one', '+two']);
    expect(window.items.slice(0, 5).map(({ text }) => text)).toEqual([
      'go',
      'before',
      'one',
      'two',
      'after',
    ]);
    expect(window.items[2]).toMatchObject({ isSteered: true, confirmed: true });
    expect(new Set(phases(main))).toEqual(new Set(['accepted']));
  },
);

test.each([
  [{}, 'next', 'Scripted cannot take a message during a turn.'],
  [{ steering: 'push' }, '/review', 'A command runs only as a turn of its own.'],
])('with %j, “%s” is queued, and the user is told why', async (plan, text, why) => {
  const { window, agent } = await running(plan);
  await window.send(text, { steers: true });
  expect(toasts(window)).toEqual([`The message is queued. ${why}`]);
  agent.open('end');
  await window.quiet();
  expect(heard(agent)).toEqual(['go', text]);
});

test('a message that is meant for another mode does not enter the running turn', async () => {
  const { window, agent } = await running({ steering: 'push' });
  window.choose({ mode: 'plan' });
  await window.send('only plan', { steers: true });
  expect(toasts(window)).toEqual([expect.stringContaining('another mode')]);
  agent.open('end');
  await window.quiet();
  expect(heard(agent)).toEqual(['go', 'only plan']);
});

describe('a steer that is on its way', () => {
  async function steered() {
    const launched = await running({ steering: 'push', steerGates: true });
    await launched.window.send('later');
    await launched.window.send('steer', { steers: true });
    await onItsWay(launched);
    return launched;
  }
  const answer = (agent) => ['steerDecided', 'steerAnswered'].forEach((gate) => agent.open(gate));

  test('when the turn ends, goes first in the queue', async () => {
    const { window, agent } = await steered();
    agent.open('end');
    await until(() => agent.seen('prompt-over').length);
    answer(agent);
    await window.quiet();
    expect(heard(agent)).toEqual(['go', 'steer', 'later']);
    expect(window.texts('user')).toEqual(['go', 'steer', 'later']);
  });

  test('at a Stop, is held at the head of the queue', async () => {
    const { window, agent } = await steered();
    await window.stores.turns.stop(window.editor);
    await until(() => agent.seen('session/cancel').length);
    answer(agent);
    agent.open('end');
    await window.quiet();
    expect(heard(agent)).toEqual(['go']);
    expect(window.operations('held').map(({ message }) => message.text)).toEqual([
      'steer',
      'later',
    ]);
  });

  test('is unknown with no answer, whatever the turn puts out, and accepted by a late one', async () => {
    const { main, window, agent } = await steered();
    agent.open('steerDecided');
    await until(() => agent.seen('steered').length);
    agent.open('end');
    await window.quiet();
    expect(phases(main)).toEqual(['accepted', 'accepted', 'unknown']);
    agent.open('steerAnswered');
    await until(() => phases(main)[2] === 'accepted');
    expect(heard(agent)).toEqual(['go', 'later', '+steer']);
  });

  test('at a kill, is unknown, and no agent is told of it', async () => {
    const { main, window, agent } = await steered();
    const next = await main.crash();
    expect(phases(next)).toEqual(['accepted', 'held', 'unknown']);
    agent.plan({ forgetful: true });
    await (await next.window(window.editor.id)).turn('hello');
    expect(agent.prompts[1].prompt[0].text).toContain('User: go');
    expect(JSON.stringify(agent.prompts[1].prompt)).not.toContain('steer');
  });
});

test('one that was never pulled can be removed, and is held at a Stop', async () => {
  const { window, agent } = await running(
    { steering: 'pull' },
    [{ untilCancelled: true }],
    [{ drain: true }],
  );
  await window.send('removed', { steers: true });
  await window.send('held', { steers: true });
  await window.act(window.operations('queued')[0], 'remove');
  await window.wire.drained();
  expect(window.activity.steering).toEqual([window.operations('queued')[0].id]);
  agent.open('end');
  await window.stop();
  expect([heard(agent), window.operations('held').length]).toEqual([['go'], 1]);
});

test.each([
  ['goes on', { steering: 'push' }, [{ say: 'then' }, { gate: 'seen' }], ['go', 'later', '+why']],
  ['ends its turn at a rejection', { steering: 'push' }, [], ['go', 'why', 'later']],
  ['cannot be steered', {}, [{ say: 'then' }], ['go', 'why', 'later']],
])('a reason for a rejection, to an agent that %s', async (_, plan, after, expected) => {
  const { window, agent } = await running(plan, [{ permission: {} }], after);
  agent.open('end');
  const { id } = await until(() => window.activity.asks[0]);
  await window.send('later');
  await window.send('why', { rejects: id });
  await until(() => heard(agent).length > 1);
  agent.open('seen');
  await window.quiet();
  expect(agent.seen('answer')[0].result.outcome.optionId).toBe('reject_once');
  expect(heard(agent)).toEqual(expected);
});

test.each(
  fc.sample(
    fc.record({
      steering: fc.constantFrom('push', 'pull'),
      order: fc.shuffledSubarray(
        ['end', 'steerDecided', 'steerAnswered', 'allow', 'stop', 'one', 'two'],
        { minLength: 7 },
      ),
    }),
    { seed: 7, numRuns: 14 },
  ),
)(
  'in the race %j, each message is heard once if accepted, and else waits',
  async ({ steering, order }) => {
    const before = [{ permission: {} }, ...(steering === 'pull' ? [{ drain: true }] : [])];
    const { main, window, agent } = await running({ steering, steerGates: true }, before);
    await until(() => window.activity.asks[0]);
    const allow = {
      sessionId: window.sessionId,
      askId: window.activity.asks[0].id,
      answer: { kind: 'option', optionId: 'allow_once' },
    };
    for (const move of order) {
      if (move === 'one' || move === 'two') await window.send(move, { steers: true });
      else if (move === 'stop') await window.stores.turns.stop(window.editor);
      else if (move === 'allow') await window.request('answerAsk', allow);
      else agent.open(move);
    }
    await window.quiet();

    const texts = heard(agent).map((text) => text.replace('+', ''));
    for (const { text, phase } of main.rows(
      "SELECT snapshot ->> 'text' AS text, phase FROM operations",
    )) {
      const times = texts.filter((one) => one === text).length;
      expect({ accepted: [1], held: [0], unknown: [0, 1] }[phase], `${text} is ${phase}`).toContain(
        times,
      );
    }
    expect(agent.seen('steered').map(({ outcome }) => outcome)).not.toContain('startedNewTurn');
  },
);

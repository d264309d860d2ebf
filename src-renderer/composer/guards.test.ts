// One race for each guard, run on the real stores and the real main-side modules.
import { describe, expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';

const stored = (window) => window.main.parts.drafts.get(window.editor.id);
const versions = (window) =>
  [stored(window).content, ...stored(window).conflicts.map((c) => c.content)].map(
    ({ text }) => text,
  );

async function twoWindows() {
  const { main, window: first, agent } = await launch();
  return { main, agent, first, second: await main.window() };
}

describe('revision', () => {
  test('two windows that edit at once both keep their text', async () => {
    const { first, second } = await twoWindows();
    first.type('from the first');
    second.type('from the second');
    await Promise.all([first.editor.flush(), second.editor.flush()]);
    second.type(', and more');
    await second.editor.flush();

    expect(versions(first)).toEqual(['from the first', 'from the second, and more']);
    expect([first.text, second.text]).toEqual(versions(first));
  });

  test('a discard does not delete what another window has just written', async () => {
    const { first, second } = await twoWindows();
    first.type('old');
    await until(() => second.text === 'old');
    const confirm = first.editor.askToDiscard();
    first.wire.holdEvents();
    second.type(' and new');
    await second.editor.flush();

    expect(await confirm()).toBe(false);
    expect(versions(first)).toEqual(['old and new']);
  });
});

describe('edit version', () => {
  test('a send waits until its last edit is acknowledged', async () => {
    const { window, agent } = await launch();
    const release = window.wire.hold('saveDraft');
    window.type('first half');
    window.type(', second half');
    window.editor.send();
    release();
    await window.editor.sendsSettled;
    expect(window.editor.state.getState().refusal).toBeNull();
    await window.quiet();
    expect(agent.texts).toEqual(['first half, second half']);
  });

  test('a quit waits for the edit behind the save in flight', async () => {
    const { main, window } = await launch();
    const release = window.wire.hold('saveDraft');
    window.type('a');
    window.type('b');
    const quitting = main.barrier.quit();
    await until(() => window.wire.count('reportFlush') > 0);
    release();

    expect(await quitting).toBe(true);
    expect((await (await main.restart()).window(null)).text).toBe('ab');
  });

  test('a quit does not take a refused save for an acknowledged one', async () => {
    const { main, window } = await launch();
    main.dialogs.askAboutUnsaved.mockResolvedValue('cancel');
    main.setReadOnly(true);
    window.type('not on disk');

    expect(await main.barrier.quit()).toBe(false);
    expect(window.editor.unsavedText).toBe('not on disk');
  });

  test('a discard does not apply to keys typed after its question', async () => {
    const { window } = await launch();
    window.type('asked about');
    const confirm = window.editor.askToDiscard();
    window.type(' and typed since');
    expect(await confirm()).toBe(false);
    expect(versions(window)).toEqual(['asked about and typed since']);
  });
});

describe('generation', () => {
  test('a late save of what was since sent does not bring it back', async () => {
    const { first, second, agent } = await twoWindows();
    const release = second.wire.hold('saveDraft', 'request');
    second.type('same words');
    await first.turn('same words');
    release();
    await second.editor.flush();

    expect(versions(first)).toEqual(['']);
    expect(second.text).toBe('');
    expect(agent.texts).toEqual(['same words']);
  });

  test('the same words, typed again after a send, are a new message', async () => {
    const { window, agent } = await launch();
    await window.turn('go on');
    await window.turn('go on');
    expect(agent.texts).toEqual(['go on', 'go on']);
  });

  test('the same words, typed again in a window that is behind, are kept', async () => {
    const { first, second } = await twoWindows();
    await first.turn('go on');
    const release = second.wire.hold('saveDraft', 'request');
    second.type('go on');
    first.type('wait');
    await first.editor.flush();
    release();
    await second.editor.flush();
    expect(versions(first)).toEqual(['wait', 'go on']);
  });

  test('a late save into discarded content is kept apart from it', async () => {
    const { first, second } = await twoWindows();
    first.type('doomed');
    await until(() => second.text === 'doomed');
    const release = second.wire.hold('saveDraft', 'request');
    second.type(' but wanted');
    expect(await first.editor.askToDiscard()()).toBe(true);
    release();
    await second.editor.flush();
    expect(versions(first)).toEqual(['', 'doomed but wanted']);
  });
});

describe('digest', () => {
  test('nothing is sent with a profile other than the captured one', async () => {
    const { main, first, second } = await twoWindows();
    const release = second.wire.hold('saveDraft', 'request');
    second.wire.holdEvents();
    second.type('clean up');
    second.editor.send();
    first.type('clean up');
    first.choose({ permissionMode: 'allow' });
    await first.editor.flush();
    release();
    await second.editor.sendsSettled;

    expect(main.rows('SELECT id FROM operations')).toEqual([]);
    expect(second.text).toBe('clean up');
  });

  test('a send that loses to a different one is not taken for it', async () => {
    const { first, second, agent } = await twoWindows();
    const release = second.wire.hold('saveDraft', 'request');
    const sending = second.send('mine');
    await first.turn('theirs');
    release();
    await sending;

    expect(agent.texts).toEqual(['theirs']);
    expect(second.text).toBe('mine');
    expect(second.editor.state.getState().refusal).toContain('nothing was sent');
  });

  test('equal sends from two windows make one operation', async () => {
    const { main, first, second, agent } = await twoWindows();
    first.type('both press Enter');
    await until(() => second.text === first.text);
    await Promise.all([first.turn(), second.turn()]);

    expect(main.rows('SELECT id FROM operations')).toHaveLength(1);
    expect([first.text, second.text, ...agent.texts]).toEqual(['', '', 'both press Enter']);
    expect(second.editor.state.getState().refusal).toBeNull();
  });
});

describe('request id', () => {
  test('a repeated save is answered as the first was, whatever has happened since', async () => {
    const { first, second } = await twoWindows();
    first.wire.loseReplyTo('saveDraft');
    const stopHolding = first.wire.hold('saveDraft', 'request');
    first.type('one');
    stopHolding();
    const release = first.wire.hold('saveDraft', 'request');
    await until(() => second.text === 'one');
    second.type(' two');
    await second.editor.flush();
    release();
    await first.editor.flush();

    expect(versions(first)).toEqual(['one two']);
    await until(() => first.text === 'one two');
  });

  test('a lost reply to begin makes no second operation', async () => {
    const { main, window, agent } = await launch();
    window.wire.loseReplyTo('begin');
    await window.turn('once');
    expect(window.wire.count('begin')).toBeGreaterThan(1);
    expect(main.rows('SELECT id FROM operations')).toHaveLength(1);
    expect([window.text, ...agent.texts]).toEqual(['', 'once']);
  });

  test.each(['saveDraft', 'begin'])('%s refuses a used id with other content', async (name) => {
    const { window } = await launch();
    await window.turn('original');
    const { payload } = window.wire.sent.find((request) => request.name === name);
    const other = { ...payload, digest: 'other', content: { ...payload.content, text: 'other' } };
    expect(await window.request(name, other)).toMatchObject({ ok: false, reason: 'invalid' });
  });
});

describe('operation revision', () => {
  test('a stale event does not roll the view back', async () => {
    const { window } = await launch();
    await window.turn('first');
    const stopHolding = window.wire.holdEvents();
    await window.turn('second');
    window.wire.deliver(...stopHolding().toReversed());
    expect(window.operations('accepted')).toHaveLength(2);
    expect(window.session.status).toBe('idle');
  });

  test('a step that main prepared before a Remove does not undo it', async () => {
    const { main, window, agent } = await launch();
    const { operations } = main.parts;
    agent.plan({ start: [{ gate: 'never' }] });
    await window.send('changed my mind');
    const shown = await until(() => window.operations('starting')[0]);
    const starting = operations.get(shown.id);
    await window.act(shown, 'remove');

    expect(() => operations.update(starting, { phase: 'dispatching' })).toThrow(
      'has changed or been sent',
    );
    expect(operations.get(shown.id).phase).toBe('cancelled');
  });

  test('a repeated Retry runs once, even when the first has failed again by then', async () => {
    const { window, agent } = await launch();
    agent.on('try', { error: 'no' });
    await window.turn('try');
    const [failed] = window.operations('failed');
    await window.act(failed, 'retry', { profile: window.editor.content.profile });
    await window.quiet();

    expect(
      await window.act(failed, 'retry', { profile: window.editor.content.profile }),
    ).toBeNull();
    await window.quiet();
    expect(agent.texts).toEqual(['try', 'try']);
  });
});

describe('navigation intent', () => {
  async function withTwoSessions() {
    const { main, window } = await launch();
    const ids = [];
    for (const text of ['one', 'two']) {
      await window.turn(text);
      ids.push(window.sessionId);
      await window.stores.navigation.newSession();
    }
    return { main, window, navigation: window.stores.navigation, ids };
  }

  test('a slow load changes neither the page, the focus nor the restore target', async () => {
    const { main, window, navigation, ids } = await withTwoSessions();
    const release = window.wire.hold('openDraft');
    const slow = navigation.open({ sessionId: ids[0] });
    await window.wire.drained();
    release.letNewOnesPass();
    await navigation.open({ sessionId: ids[1] });
    const arrived = navigation.state.getState();
    release();
    await slow;
    await navigation.restoreTargetWritten();

    expect(navigation.state.getState()).toBe(arrived);
    expect(main.parts.drafts.restoreTarget().sessionId).toBe(ids[1]);
  });

  test('a slow discard or send does not take the user back', async () => {
    const { window, navigation, ids } = await withTwoSessions();
    window.type('set aside');
    const kept = window.editor;
    await window.stores.drafting.keepForLater(kept);
    await navigation.open({ draftId: kept.id });
    const releaseDiscard = window.wire.hold('discardDraft');
    const discarding = window.stores.drafting.discard(kept, kept.askToDiscard());

    await navigation.newSession();
    const releaseSend = window.wire.hold('begin');
    const sending = window.send('late');
    await navigation.open({ sessionId: ids[0] });
    const arrived = navigation.state.getState();
    releaseDiscard();
    releaseSend();
    await Promise.all([discarding, sending]);
    expect(navigation.state.getState()).toBe(arrived);
  });

  test('a discard that ends while another page loads does not replace that page', async () => {
    const { window, navigation, ids } = await withTwoSessions();
    window.type('set aside');
    const kept = window.editor;
    await window.stores.drafting.keepForLater(kept);
    await navigation.open({ draftId: kept.id });

    const discarding = window.stores.drafting.discard(kept, kept.askToDiscard());
    const release = window.wire.hold('openDraft');
    const opening = navigation.open({ sessionId: ids[0] });
    await window.wire.drained();
    release.letNewOnesPass();
    await discarding;
    release();
    await opening;
    expect(window.sessionId).toBe(ids[0]);
  });

  test('clicking the open session changes nothing', async () => {
    const { navigation, ids } = await withTwoSessions();
    await navigation.open({ sessionId: ids[0] });
    const arrived = navigation.state.getState();
    await navigation.open({ sessionId: ids[0] });
    expect(navigation.state.getState()).toBe(arrived);
  });
});

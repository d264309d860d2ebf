import fs from 'node:fs';
import { expect, test } from 'vitest';
import { checker, launchChecked } from '../../testing/checks';
import { contentsOf, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { apply, launchIn, turnAt } from '../../testing/undo';
import { anotherWorktree } from '../../testing/worktrees';

const gated = (scratch) =>
  `touch ${scratch.root}/begun-$$; until [ -e ${scratch.root}/go ]; do sleep 0.02; done`;
const begun = (scratch) =>
  fs.readdirSync(scratch.root).filter((name) => name.startsWith('begun')).length;
const setCheck = ({ main, scratch }, line) =>
  main.parts.settings.change(['projects', scratch.project, 'check'], line);

test.for(['local', 'ssh'])(
  'a result holds for its files and no others, and is back after an undo (%s)',
  { timeout: 90_000 },
  async (where) => {
    const { scratch, window, run, status, runs } = await launchChecked({}, { where });
    expect(await status()).toBe('unchecked');
    expect((await run()).status).toBe('passed');
    sh(scratch, 'echo broken > ignored.log; touch a');
    expect(await status()).toBe('passed');

    await window.turn('!echo broken > a');
    expect(await status()).toBe('changed');
    expect(await run()).toMatchObject({
      status: 'failed',
      result: { note: 'It had passed before this turn.' },
      ofTurns: [{ hasPassed: false }],
    });
    await until(() => window.session.check === 'failed' && window.session.isUnread);
    await apply(window, turnAt(window, 'undo'));
    expect([await status(), runs()]).toEqual(['passed', 2]);
    sh(scratch, 'chmod +x a');
    expect(await status()).toBe('changed');
  },
);

test('a check gets CI=true and no input, and leaves no process behind', async () => {
  const { scratch, run, ask } = await launchChecked({ check: 'sleep 600 & echo "$CI"; cat' });
  const { status, result } = await run();
  expect([
    status,
    await ask('readCheckOutput', { resultId: result.id }),
    scratch.processes(),
  ]).toEqual(['passed', 'true\n', []]);
});

test('a run gives no result if files change meanwhile, or if it is stopped or takes too long', async () => {
  const launched = await launchChecked();
  const { scratch, ask, settled } = launched;
  await setCheck(launched, gated(scratch));
  await ask('runCheck');
  await until(() => begun(scratch) === 1);
  sh(scratch, 'echo new > b; touch ../go');
  expect(await settled()).toMatchObject({
    status: 'unchecked',
    problem: expect.stringMatching(/changed while the check ran.*: b\./),
  });

  await setCheck(launched, `trap 'exit 0' TERM; rm ../go; ${gated(scratch)}`);
  await ask('runCheck');
  await until(() => begun(scratch) === 2);
  await ask('stopCheck');
  expect(await settled()).toMatchObject({
    status: 'unchecked',
    problem: expect.stringContaining('was stopped'),
  });

  const slow = await launchChecked({ check: 'sleep 600' }, { timing: { checkMs: 50 } });
  expect((await slow.run()).problem).toContain('If it watches for changes');
});

test('a file that is changed and changed back during a run gives no false pass, and a code generator still passes', async () => {
  const launched = await launchChecked({}, { script: 'echo broken > a' });
  const { scratch, ask, settled, run } = launched;
  await setCheck(
    launched,
    `${gated(scratch)}; ! grep broken a; code=$?; touch ../read; until [ -e ../back ]; do sleep 0.02; done; exit $code`,
  );
  await ask('runCheck');
  await until(() => begun(scratch) === 1);
  sh(
    scratch,
    'echo fine > a; touch ../go; until [ -e ../read ]; do sleep 0.02; done; echo broken > a; touch ../back',
  );
  expect((await settled()).status).toBe('failed');

  await setCheck(launched, 'echo broken > a');
  expect((await run()).status).toBe('passed');
});

test('two checks run at once, and the others say that they wait', async () => {
  const launched = await launchChecked();
  const { scratch, window } = launched;
  await setCheck(launched, gated(scratch));
  await window.turn('none');
  const all = [
    window,
    await anotherWorktree(window, 'one'),
    await anotherWorktree(window, 'two'),
  ].map(checker);
  for (const { ask } of all) await ask('runCheck');
  await until(() => begun(scratch) === 2);
  expect(await Promise.all(all.map(({ status }) => status()))).toEqual([
    'checking',
    'checking',
    'waiting',
  ]);
  sh(scratch, 'touch ../go');
  expect((await all[2].settled()).status).toBe('passed');
});

test('the project’s own commands are offered, and with no check set nothing runs', async () => {
  const { main, window } = await launchIn(
    `echo '{"scripts":{"dev":"x","lint":"x","test:watch":"x","test":"x"}}' > package.json; echo 'check:' > Makefile; touch go.mod`,
  );
  const { ask } = checker(window);
  expect(await ask('listCheckCommands')).toEqual([
    'npm run test',
    'make check',
    'npm run lint',
    'go test ./...',
  ]);
  await window.turn('!touch a');
  expect([await ask('readCheck'), main.rows('SELECT * FROM session_checks')]).toEqual([null, []]);
});

test.for([
  [32, 'turn 21', /first fails after the turn “.*21/],
  [3, 'edit 2', /An edit between turns did, before “.*2/],
])(
  'the search through %i turns finds %s in at most seven runs, and leaves the folder alone',
  { timeout: 120_000 },
  async ([turns, culprit, answer]) => {
    const { scratch, window, ask, run, runs, view } = await launchChecked({
      setup: 'echo set up > deps.log',
    });
    for (let turn = 1; turn <= turns; turn++) {
      sh(scratch, `echo ${culprit === `edit ${turn}` ? 'broken' : turn} >> by-hand`);
      await window.turn(`!echo ${turn} ${culprit === `turn ${turn}` ? 'broken' : ''} >> a`);
    }
    await run();
    const before = contentsOf(scratch.project, { withGit: true });
    const scratchCopies = `${scratch.home}/.holdfast/worktrees/.scratch`;
    fs.mkdirSync(`${scratchCopies}/of-another-holdfast`, { recursive: true });
    const search = async () => {
      await ask('startBisect');
      await expect.poll(async () => (await view()).bisect.phase, { timeout: 60_000 }).toBe('ended');
      return (await view()).bisect;
    };
    expect((await search()).text).toMatch(answer);
    const used = runs();
    expect(used - 1).toBeLessThanOrEqual(7);
    expect(contentsOf(scratch.project, { withGit: true })).toEqual(before);
    expect(fs.readdirSync(scratchCopies)).toEqual(['of-another-holdfast']);
    expect([(await search()).text, runs()]).toEqual([expect.stringMatching(answer), used]);
  },
);

test('the search says so if the check failed from the start', async () => {
  const { window, ask, run, view } = await launchChecked({}, { script: 'echo broken > b' });
  await window.turn('!echo more >> a');
  await run();
  await ask('startBisect');
  await until(async () => (await view()).bisect.phase === 'ended');
  expect((await view()).bisect).toMatchObject({
    text: expect.stringContaining('failed from the start'),
    turnId: null,
  });
});

test('failures in a scratch copy that lacks dependencies do not mislead the next search', async () => {
  const { main, scratch, window, ask, run, view } = await launchChecked({
    check: 'test -e deps.log && ! grep -q broken a',
  });
  await window.turn('!echo more >> a');
  await window.turn('!echo broken >> a');
  await run();
  const search = async () => {
    await ask('startBisect');
    await until(async () => (await view()).bisect.phase === 'ended');
    return (await view()).bisect.text;
  };
  expect(await search()).toContain('No run passed in the scratch copy');
  await main.parts.settings.change(['projects', scratch.project, 'setup'], 'touch deps.log');
  expect(await search()).toMatch(/first fails after the turn “.*broken/);
});

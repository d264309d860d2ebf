import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commitAll } from '../../../testing/folders';
import { Main, scratchForTest, until } from '../../../testing/in-process';
import { isAlive } from '../../../testing/scratch';
import { apply, cardsIn, launchIn, turnAt, withWrappedGit } from '../../../testing/undo';
import { git } from '../../git/git';

/** While the file `slow` exists, git writes its process id to `capturing` and stores nothing. */
async function withSlowGit() {
  const scratch = scratchForTest();
  scratch.write('orchard/a', 'a');
  const wait = 'while [ -e ~/slow ]; do echo $$ > ~/id; mv ~/id ~/capturing; sleep 0.02; done';
  const main = new Main(
    scratch,
    withWrappedGit(scratch, `case "$*" in *update-index*) ${wait} ;; esac`),
  );
  return {
    main,
    scratch,
    window: await main.window(),
    slowDown: () => scratch.write('home/slow', ''),
    speedUp: () => fs.rmSync(`${scratch.home}/slow`),
    async slowGit() {
      await until(() => fs.existsSync(`${scratch.home}/capturing`));
      return `/proc/${fs.readFileSync(`${scratch.home}/capturing`, 'utf8').trim()}/cwd`;
    },
  };
}

const goWithout = ({ stores, sessionId, session }) =>
  stores.undoing.skipCheckpoint({ sessionId, turnId: session.turnId });

test('typing starts the first capture, and a Send that waits for it can go without', async () => {
  const { scratch, window, slowDown, slowGit } = await withSlowGit();
  slowDown();
  window.type('hel');
  await slowGit();
  await window.send('lo');
  await until(() => window.activity.waitingFor === 'opening');
  expect(scratch.agent.prompts).toEqual([]);
  goWithout(window);
  await window.quiet();
  expect(window.texts('assistant')).toEqual(['echo: hello']);
  expect(window.texts('notice')).toEqual([expect.stringContaining('no checkpoint')]);
});

test('Stop ends the git that a message waits for, and holds the message', async () => {
  const { window, slowDown, speedUp, slowGit } = await withSlowGit();
  slowDown();
  await window.send('!touch made');
  const git = await slowGit();
  await window.stop();
  await until(() => !fs.existsSync(git));
  expect(window.operations('held')).toHaveLength(1);

  speedUp();
  await window.act(window.operations('held')[0], 'continue');
  await window.quiet();
  expect(cardsIn(window)).toMatchObject([{ files: [{ path: 'made' }] }]);
  expect(window.main.rows('SELECT 1 FROM change_sets')).toHaveLength(1);
});

test('another session is told that it waits for a closing checkpoint, and going without costs that turn no Undo', async () => {
  const { main, scratch, window, speedUp, slowGit } = await withSlowGit();
  await window.send('!echo b > a; touch ~/slow');
  await slowGit();
  const other = await main.window();
  await other.send('hello');
  await until(() => other.activity.waitingFor === 'closing');
  goWithout(other);
  await until(() => other.texts('assistant').length > 0);

  speedUp();
  await window.quiet();
  await apply(window, turnAt(window, 'undo'), { tick: 'all' });
  expect(fs.readFileSync(`${scratch.project}/a`, 'utf8')).toBe('a');
});

test.for(['restart', 'crash'])('a git that hangs does not outlive a %s', async (ending) => {
  const { main, window, slowDown, slowGit } = await withSlowGit();
  slowDown();
  await window.send('hello');
  const git = await slowGit();
  const again = await main[ending]();
  await again.parts.ledger.clean(again.parts.hosts.local);
  await until(() => !fs.existsSync(git));
  expect(again.logged).toEqual([]);
});

test('a git that passes its deadline is ended, with the filter that it waits for', async () => {
  const { scratch, main } = await launchIn(
    `git init -q; touch a; echo '* filter=hung' > .gitattributes
    git config filter.hung.clean 'echo $$ > filter.pid; exec sleep 600'`,
  );
  const folder = { host: main.parts.hosts.local, cwd: scratch.project };
  vi.useFakeTimers({ toFake: ['setTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const adding = git(folder, ['add', 'a']);
  await until(() => scratch.pidIn('filter.pid'));
  vi.advanceTimersByTime(5 * 60_000);
  await expect(adding).rejects.toThrow('git add did not finish in time');
  expect(isAlive(scratch.pidIn('filter.pid'))).toBe(false);
});

test('main’s thread never waits for a project’s disk', async () => {
  const { scratch, window } = await launchIn(`echo a > a; ${commitAll}`);
  const blocking = Object.keys(fs)
    .filter((name) => name.endsWith('Sync') && fs[name])
    .map((name) => vi.spyOn(fs, name));
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });

  window.type('hel');
  await until(() => scratch.agent.seen('start').length > 0);
  await window.turn('lo');
  await window.turn('!echo b > a; mkdir new; touch new/file');
  await apply(window, turnAt(window, 'undo'));
  const paths = blocking.flatMap(({ mock }) => mock.calls.map(([path]) => String(path)));
  expect(paths).toContain('/proc/self/fd');
  expect(paths.filter((path) => path.startsWith(scratch.project))).toEqual([]);
});

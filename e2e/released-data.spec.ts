import { answersFor, pinned, placeRelease } from './releases/place-release';
import { expect, test } from './support/app';

const { flags } = JSON.parse(pinned('names.json'));

test('the app opens the released data folder', async ({ holdfast, scratch }) => {
  placeRelease(scratch);
  const app = await holdfast.open();
  await expect(app.status).toHaveText('Interrupted');
  const active = Object.values(answersFor(scratch).sessions).filter(
    ({ session }) => session.shelf === 'active',
  );
  await expect(app.sessions).toHaveCount(active.length);
  await app.button('Continue').click();
  await expect(app.transcript).toContainText('echo: Queued at the crash');
});

test('the release’s flags still work', async ({ holdfast, scratch }) => {
  placeRelease(scratch);
  const { id } = answersFor(scratch).sessions.Chat.session;
  const header = { type: 'session', format: 1, id, source: 'standalone' };
  const file = scratch.write('twin.jsonl', JSON.stringify(header));
  const runs = [['--help'], ['--version'], ['--import', file]].map((args) => holdfast.run(...args));
  const [help, version, imported] = runs;

  expect(await Promise.all([help.code, version.code])).toEqual([0, 0]);
  for (const flag of flags) expect(help.stdout).toContain(flag);
  expect(version.stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  // The conflict shows that the import ran on the folder that --user-data-dir named.
  expect(await imported.code).toBe(1);
  expect(imported.stdout).toMatch(/Conflict.*\n0 imported, 1 refused\n$/);
});

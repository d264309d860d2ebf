// The part of the tour that needs a real agent. Its pictures go beside those of `npm run screenshots`.
import { prepareLongTurn, longAnswer } from '../support/long-turn';
import { conversation, header, jsonLines } from '../../testing/session-files';
import { checkWithAxe, takePictures } from '../support/visits';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

const chores = [
  'Count the harvest',
  'Speed up the sorter',
  'Rename trees to rows',
  'Mend the till',
  'Price by weight',
];

test('Claude Code’s turn of sixty calls, beside twenty sessions', async ({
  install,
  holdfast,
  scratch,
  model,
}) => {
  install('claude', { permissionMode: 'allow' });
  const calls = prepareLongTurn(scratch, configurations.claude);
  expect(calls).toHaveLength(60);
  const first = header();
  for (let at = 0; at < 19; at++) {
    const session = header({
      ...(at === 0 && first),
      ...(at > 1 && { source: 'project', cwd: scratch.project }),
      title: `${chores[at % 5]}${at < 5 ? '' : `, part ${Math.floor(at / 5) + 1}`}`,
      createdAt: new Date(Date.now() - (at + 1) ** 2 * 3_600_000).toISOString(),
      ...(at === 3 && { parentId: first.id }),
    });
    scratch.write(`files/${at}.jsonl`, jsonLines(session, ...conversation(2)));
  }
  const app = await holdfast.openProject();
  const visit = async (state) => {
    await takePictures(app, state);
    await checkWithAxe(app, state);
  };
  await app.chooseInDialog(`${scratch.root}/files`);
  await app.chooseInMenuBar('File', 'Import sessions…');
  await expect(app.dialog).toContainText('19');
  await app.page.keyboard.press('Escape');

  const request = 'Pears picked on day 30 show as green. Mend it everywhere.';
  model.on(request, { calls, afterwards: { say: longAnswer } });
  await app.send(request);
  await expect(app.button(/^for test in/)).toBeVisible();
  await expect(app.button('Read 20 files')).toBeVisible();
  await visit('long-turn-running');

  scratch.write('tested', '');
  const work = app.button(/^Worked for .* · read 44 files, edited 4 files, ran 12 commands$/);
  await expect(work).toBeVisible();
  await expect(app.changes).toContainText('4 files changed');
  await expect(app.transcript.getByRole('button', { name: /unused export/ })).toBeVisible();
  await visit('long-turn');

  await work.click();
  await app.button(/^Edit src\/rule0/).click();
  await app.button('Changes').click();
  await expect(app.diffs.locator('mark[style]').first()).toBeVisible();
  await visit('long-turn-open');
});

test('what Claude Code leaves running is listed as it was asked for', async ({
  install,
  holdfast,
}) => {
  const agent = install('claude', { permissionMode: 'allow' });
  const command = `sleep 600; echo "it's ripe"`;
  const app = await holdfast.openProject();
  await agent.call(app, 'Wait for the pears', {
    tool: 'Bash',
    input: { command, run_in_background: true },
  });
  await expect(
    app.page.getByRole('list', { name: 'Background processes' }).locator('code'),
  ).toHaveText(command);
});

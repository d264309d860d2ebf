import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from './support/app';
import { conversation, header, jsonLines, message } from '../testing/session-files';

async function importing(holdfast, sessions) {
  for (const [title, messages] of Object.entries(sessions)) {
    holdfast.scratch.write(`files/${title}.jsonl`, jsonLines(header({ title }), ...messages));
  }
  expect(await holdfast.run('--import', path.join(holdfast.scratch.root, 'files')).code).toBe(0);
  return holdfast.open();
}

const link = (app, name) => app.sessions.filter({ hasText: name });
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

test('--import reports each refusal, needs no display, and yields to a running app', async ({
  holdfast,
  scratch,
}) => {
  scratch.write('files/good.jsonl', jsonLines(header(), '{"torn', message('hello')));
  const bad = scratch.write('files/bad.jsonl', jsonLines(message('no header')));
  const run = holdfast.runWith({ DISPLAY: undefined }, '--import', path.dirname(bad));
  expect(await run.code).toBe(1);
  expect(run.stdout.split('\n')).toEqual([
    expect.stringMatching(/bad\.jsonl: Its header is missing/),
    '1 imported, 1 refused',
    '',
  ]);
  expect(run.stderr).toMatch(/good\.jsonl: .*line 2/);

  const app = await holdfast.open();
  await expect(app.sessions).toHaveText(['Notes']);
  const second = holdfast.run('--import', bad);
  expect(await second.code).toBe(2);
  expect(second.stderr).toContain('File > Import sessions');
});

test('a session is exported, refused as a conflict, imported as a copy, and forked', async ({
  holdfast,
  scratch,
}) => {
  const app = await holdfast.open();
  await app.turn('one');
  await app.turn('two');
  await app.chooseInDialog(path.join(scratch.home, 'saved.jsonl'));
  await app.button('Actions').click();
  await app.choose('Export as JSON Lines…');
  await expect(app.page.getByText('Exported as saved.jsonl')).toBeVisible();

  await app.chooseInMenuBar('File', 'Import sessions…');
  await expect(app.dialog).toContainText('already exists');
  await app.button('Import as a copy').click();
  await app.button('Open').click();
  await expect(app.sessions).toHaveCount(2);
  await expect(app.transcript).toContainText('echo: two');

  await app.button('Fork from here').nth(1).click();
  await expect(app.button('Forked from one')).toBeVisible();
  await expect(app.transcript.getByRole('article')).toHaveText(['one', 'echo: one']);
});

test('sessions are renamed, pinned, archived and deleted, by keys, menu and batch', async ({
  holdfast,
}) => {
  const app = await importing(holdfast, { Apples: [], Pears: [], Plums: [] });
  await link(app, 'Apples').press('F2');
  await app.field('Title').fill('Quinces');
  await app.page.keyboard.press('Enter');
  await link(app, 'Quinces').click({ button: 'right' });
  await app.choose('Pin');
  await expect(app.sessions.first()).toHaveAccessibleDescription('Pinned');
  await expect(app.sessions.first()).toHaveText('Quinces');

  await app.sessions.nth(1).click({ modifiers: ['Control'] });
  await app.page.keyboard.press('ArrowDown');
  await app.page.keyboard.press('Space');
  await app.button('Archive').click();
  await expect(app.sessions).toHaveText(['Quinces']);
  await app.sessions.press('Delete');
  await expect(app.sessions).toHaveCount(0);
  await app.button('Undo').last().click();
  await expect(app.sessions).toHaveText(['Quinces']);

  await app.page.keyboard.press('Control+K');
  await app.page.getByRole('combobox', { name: 'Command palette' }).fill('show archived');
  await app.page.keyboard.press('Enter');
  await expect(app.sessions).toHaveCount(2);
});

test('search, the palette and find each jump to the match', async ({ holdfast }) => {
  const long = conversation(600);
  long[100].text = 'The 北京 orchard uses parseHarvest.';
  const app = await importing(holdfast, { Long: long, Short: conversation(2) });
  const match = app.transcript.getByText('orchard uses');

  await app.page.getByRole('searchbox', { name: 'Search sessions' }).fill('北京');
  await expect(app.sessions).toHaveText([/Long.*北京 orchard/]);
  await app.sessions.click();
  await expect(match).toBeInViewport();
  await app.button('Go to the end').click();
  await expect(app.transcript.getByText('Message 600.')).toBeInViewport();

  await app.page.keyboard.press('Control+F');
  await app.field('Find in this session').fill('age 33');
  await expect(app.page.getByRole('search')).toContainText('11 of 11');
  await expect(app.transcript.getByText('Message 339.')).toBeInViewport();
  await app.page.keyboard.press('Shift+Enter');
  await expect(app.transcript.getByText('Message 33.')).toBeInViewport();
  await app.page.keyboard.press('Escape');

  await app.button('New session').click();
  await app.page.keyboard.press('Control+K');
  await app.page.getByRole('combobox', { name: 'Command palette' }).fill('seharv');
  await app.page.getByRole('option', { name: /Long/ }).click();
  await expect(match).toBeInViewport();
});

test('the view follows a stream only from the bottom, and each session keeps its place', async ({
  holdfast,
  agent,
}) => {
  agent.on(
    'go',
    { say: 'Line\n\n'.repeat(30) + 'Early end' },
    { gate: 'more' },
    { say: '\n\nLine'.repeat(30) + '\n\nLate end' },
  );
  const app = await importing(holdfast, { Long: conversation(300), Short: conversation(2) });
  await link(app, 'Long').click();
  await expect(app.transcript).toContainText('Message 300.');
  expect(await app.transcript.getByRole('article').count()).toBeLessThan(60);
  await app.send('go');
  await expect(app.transcript.getByText('Early end')).toBeInViewport();

  await app.transcript.hover();
  await app.transcript.evaluate((log) => {
    globalThis.scrolled = new Promise((done) => log.addEventListener('scrollend', () => done()));
  });
  await app.page.mouse.wheel(0, -900);
  await app.page.evaluate(() => globalThis.scrolled);
  const anchor = app.transcript.getByText('Message 299.');
  await expect(anchor).toBeInViewport();
  const top = await topOf(anchor);
  agent.open('more');
  await expect(app.status).toHaveText('Idle');
  expect(await topOf(anchor)).toBe(top);

  await link(app, 'Short').click();
  await expect(app.transcript).not.toContainText('Message 299.');
  await link(app, 'Long').click();
  await expect.poll(() => topOf(anchor)).toBe(top);
});

test('a turn that ends out of sight is unread, and a notification opens it', async ({
  holdfast,
  agent,
}) => {
  agent.on('slow', { permission: { kind: 'execute' } }, { gate: 'end' }, { say: 'finished' });
  const app = await holdfast.openProject();
  // The display has no notification server, so what would be shown is caught on its way there.
  await app.inMain(({ Notification, BrowserWindow }) => {
    globalThis.shown = [];
    BrowserWindow.getFocusedWindow = () => null;
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      globalThis.shown.push(this);
    };
  });
  await app.send('slow');
  await app.button('allow once').click();
  await app.button('New session').click();
  await expect(app.sessions).toHaveAccessibleDescription('Running');
  agent.open('end');
  await expect(app.sessions).toHaveAccessibleDescription('Unread');
  expect(await app.inMain(() => globalThis.shown.map(({ body }) => body))).toEqual([
    'The agent is waiting for you.',
    'The turn has finished.',
  ]);

  await app.inMain(() => void globalThis.shown[1].emit('click'));
  await expect(app.transcript).toContainText('finished');
  await app.button('New session').click();
  await expect(app.sessions).not.toHaveAccessibleDescription(/Unread/);
});

test('a damaged database is not taken for an empty one, and its backup is offered', async ({
  holdfast,
  scratch,
  display,
}) => {
  scratch.write('a.jsonl', jsonLines(header({ title: 'Precious' })));
  await holdfast.run('--import', path.join(scratch.root, 'a.jsonl')).code;
  const file = path.join(scratch.data, 'holdfast.sqlite');
  scratch.write(`data/backups/holdfast-${Date.now()}.sqlite`, fs.readFileSync(file));
  const damaged = Buffer.alloc(fs.statSync(file).size);
  fs.writeFileSync(file, damaged);

  // A search would walk windows that are vanishing, which xdotool dies of.
  const front = (what) => display.xdotool('getactivewindow', what).catch(() => 'none');
  const answer = async (key) => {
    const run = holdfast.run();
    await expect.poll(() => front('getwindowpid')).toBe(String(run.child.pid));
    // GTK can drop a key in a dialog's first moments, and nothing shows when those are over.
    const isAnswered = () => run.child.exitCode !== null || run.stderr.includes('kept as');
    await expect
      .poll(async () => isAnswered() || void (await display.xdotool('key', key)), {
        intervals: [500],
      })
      .toBe(true);
    return run;
  };
  const quit = await answer('Escape');
  expect(await quit.code, quit.stderr + quit.child.signalCode).toBe(1);
  expect(quit.stderr).toContain('damaged');
  expect(fs.readFileSync(file).equals(damaged)).toBe(true);

  const restoring = await answer('Return');
  await expect.poll(() => front('getwindowname')).toContain('Draft');
  restoring.child.kill('SIGTERM');
  await restoring.code;
  expect(fs.readFileSync(/kept as (.*)\.\n/.exec(restoring.stderr)[1]).equals(damaged)).toBe(true);
  await expect((await holdfast.open()).sessions).toHaveText(['Precious']);
});

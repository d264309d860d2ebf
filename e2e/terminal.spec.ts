// The terminal in the real window, with keys from the X server.
import fs from 'node:fs';
import path from 'node:path';
import { isAlive } from '../testing/scratch';
import { SshServer } from '../testing/ssh-server';
import { expect, test as base } from './support/app';
import { commitAll, sh } from '../testing/folders';
import { identity } from '../testing/review';

const test = base.extend<{ ssh: SshServer; keys }>({
  ssh: SshServer.fixture,
  keys: ({ display }, use) =>
    use({
      press: (...keys: string[]) => display.xdotool('key', ...keys),
      type: (text: string) => display.xdotool('type', '--delay', 4, '--', text),
      run: (line: string) => display.xdotool('type', '--delay', 4, '--', `${line}\r`),
    }),
});

const read = (scratch, name: string) => {
  const file = path.join(scratch.project, name);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null;
};

async function openTerminal(app, keys) {
  await app.message.click();
  await keys.press('ctrl+grave');
  await expect(app.screen).toContainText(/[$#%>]/);
}

for (const shell of ['bash', 'zsh', 'fish']) {
  test(`${shell} edits a line, interrupts a program and exits`, async ({
    holdfast,
    scratch,
    keys,
  }) => {
    scratch.shell = `/usr/bin/${shell}`;
    scratch.write('home/.zshrc', 'bindkey -e');
    // Without this folder, fish reads every manual page in the background.
    scratch.folder('home/.local/share/fish/generated_completions');
    const app = await holdfast.openProject();
    await app.message.click();

    // This is typed before the terminal has loaded, and must not reach the Composer.
    await keys.press('ctrl+grave');
    await keys.run('pwd > where');
    await expect.poll(() => read(scratch, 'where')).toBe(`${scratch.project}\n`);
    await expect(app.terminal.getByRole('tab')).toHaveText([shell]);

    await keys.type('echo plums junk');
    await keys.press('alt+b', 'ctrl+k', 'ctrl+b', 'ctrl+d');
    await keys.type('-and-pears > fruit');
    await keys.press('ctrl+j');
    await expect.poll(() => read(scratch, 'fruit')).toBe('plums-and-pears\n');

    await keys.run('sleep 600');
    await expect(app.terminal.getByRole('tab')).toHaveText(['sleep']);
    await keys.press('ctrl+c');
    await expect(app.terminal.getByRole('tab')).toHaveText([shell]);
    await keys.run('exit 0');
    await expect(app.terminal).toBeHidden();
    await expect(app.message).toBeFocused();
    await expect(app.message).toHaveValue('');
    await expect(app.sessions).toHaveCount(0);
  });
}

test('every key is the program’s, and nothing of Electron’s reaches it', async ({
  holdfast,
  scratch,
  agent,
  keys,
}) => {
  agent.on('work', { gate: 'never' });
  const app = await holdfast.openProject();
  await app.send('work');
  await expect(app.status).toHaveText('Running');
  await openTerminal(app, keys);

  await keys.run(
    'env > variables; ls /proc/self/fd > descriptors; stty raw -echo; echo raw-$((1+1)); head -c 14 > keys; stty sane',
  );
  await expect(app.screen).toContainText('raw-2');
  const letters = [...'cdkjbnpwqof'];
  await keys.press(
    'Escape',
    ...letters.map((key) => `ctrl+${key}`),
    'ctrl+comma',
    'ctrl+equal',
    'Tab',
    'ctrl+underscore',
  );
  const controls = letters.map((key) => String.fromCharCode(key.charCodeAt(0) - 96)).join('');
  await expect.poll(() => read(scratch, 'keys')).toBe(`\x1b${controls}\t\x1f`);
  await expect(app.status).toHaveText('Running');
  await expect(app.dialog).toHaveCount(0);
  expect(await app.page.evaluate(() => devicePixelRatio)).toBe(1);

  expect(read(scratch, 'descriptors')).toBe('0\n1\n2\n3\n');
  const expected =
    'COLORTERM DISPLAY HOLDFAST_RUNTIME HOME LANG PATH PWD SHELL SHLVL TERM TERM_PROGRAM _';
  expect(
    read(scratch, 'variables')
      .match(/^\w+(?==)/gm)
      .sort()
      .join(' '),
  ).toBe(expected);

  await keys.press('ctrl+grave');
  await expect(app.terminal).toBeHidden();
  await keys.press('Escape');
  await expect(app.status).toHaveText('Stopped');
});

test('vim, wide characters, an input method, a resize and a reload', async ({
  holdfast,
  scratch,
  keys,
}) => {
  const app = await holdfast.openProject();
  await openTerminal(app, keys);
  await keys.run('vim -u NONE -N notes');
  await expect(app.screen).toContainText('[New]');
  await keys.type('iripe ');
  const devTools = await app.page.context().newCDPSession(app.page);
  await devTools.send('Input.imeSetComposition', {
    text: 'なし',
    selectionStart: 2,
    selectionEnd: 2,
  });
  await devTools.send('Input.insertText', { text: '梨🍐' });
  await expect(app.screen).toContainText('ripe 梨🍐');
  await keys.type(' pears');
  await keys.press('Escape');

  await app.page.reload();
  await expect(app.screen).toContainText('ripe 梨🍐 pears');
  await keys.press('ctrl+grave');
  await keys.run(':wq');
  await expect.poll(() => read(scratch, 'notes')).toBe('ripe 梨🍐 pears\n');
  await expect(app.screen).not.toContainText('ripe');

  await keys.run(
    String.raw`printf '\r%s\033[6n' $(cut -d' ' -f2 notes); read -srd R at; echo $at > at`,
  );
  await expect.poll(() => read(scratch, 'at')).toMatch(/;5\n$/);

  await keys.run(`trap 'stty size > size' WINCH; stty size > size`);
  await expect.poll(() => read(scratch, 'size')).toMatch(/\d/);
  const [rows, columns] = read(scratch, 'size').split(' ').map(Number);
  await app.resize(900, 700);
  await app.page.getByRole('separator', { name: 'Terminal height' }).press('ArrowUp');
  await expect
    .poll(() => read(scratch, 'size').split(' ').map(Number))
    .toEqual([rows + 1, expect.any(Number)]);
  expect(Number(read(scratch, 'size').split(' ')[1])).toBeLessThan(columns);
  await expect(app.screen.locator('> div')).toHaveCount(rows + 1);
});

test('a reload and a crash of the page in mid-flood lose no line and double none', async ({
  holdfast,
  scratch,
  keys,
  display,
}) => {
  const app = await holdfast.openProject();
  await openTerminal(app, keys);
  await keys.run(
    `i=0; until [ -e enough ]; do seq $((i+1)) $((i+=20)); sleep 0.01; done; echo end-$i`,
  );
  await expect(app.screen).toContainText(/\d{3}/);
  await app.page.reload();
  await expect(app.screen).toContainText(/\d{3}/);
  const second = await app.newWindow();
  await expect(second.screen).toContainText(/\d{3}/);
  await app.inMain(({ BrowserWindow }) => {
    const [first] = BrowserWindow.getAllWindows().sort((a, b) => a.id - b.id);
    first.webContents.forcefullyCrashRenderer();
    return new Promise((resolve) => first.webContents.once('did-finish-load', () => resolve(null)));
  });
  scratch.write('orchard/enough', '');
  await expect(second.screen).toContainText(/end-\d+/);

  // Select from the last line up to the top of the scrollback.
  await second.screen.click({ force: true, position: { x: 300, y: 5 } });
  await second.terminal.locator('.xterm-helper-textarea').evaluate((field) => field.focus());
  const box = await second.screen.boundingBox();
  await second.page.mouse.click(box.x + box.width - 30, box.y + box.height - 5);
  await expect(async () => {
    for (let page = 0; page < 100; page++) await second.page.keyboard.press('Shift+PageUp');
    await expect(second.screen).toContainText('until', { timeout: 100 });
  }).toPass();
  await second.screen.click({ force: true, position: { x: 1, y: 5 }, modifiers: ['Shift'] });
  await second.page.keyboard.press('Control+Shift+C');
  await expect.poll(() => display.readClipboard().catch(() => '')).toContain('end-');
  const copied = await display.readClipboard();
  const last = Number(/end-(\d+)/.exec(copied)[1]);
  expect(copied.match(/^\d+$/gm).map(Number)).toEqual(
    Array.from({ length: last }, (_, index) => index + 1),
  );
});

test('paste, find, links and Add to message', async ({ holdfast, scratch, keys, display }) => {
  scratch.write('orchard/src/pears.ts', 'one\ntwo\n');
  const app = await holdfast.openProject();
  await openTerminal(app, keys);
  await display.copy({ UTF8_STRING: scratch.write('copied', 'one\ntwo\x1b[201~\n') });

  await test.step('a paste of several lines asks, unless the program takes bracketed paste', async () => {
    await keys.press('ctrl+shift+v');
    await expect(app.screen).toContainText('two[201~');
    await keys.press('ctrl+c');
    await expect(app.screen).not.toContainText('not found');
    await keys.run('clear; echo cat-$((1+1)); cat > pasted');
    await expect(app.screen).toContainText('cat-2');
    await keys.press('ctrl+shift+v');
    await app.page
      .getByRole('dialog', { name: 'Paste 2 lines?' })
      .getByRole('button', { name: 'Paste' })
      .click();
    await expect.poll(() => read(scratch, 'pasted')).toBe('one\ntwo[201~\n');
    await expect(app.terminal.getByRole('textbox')).toBeFocused();
    await keys.press('ctrl+d');
  });

  await test.step('output can neither write nor read the clipboard', async () => {
    await keys.run(
      String.raw`clear; printf '\033]52;c;ZXZpbA==\007\033]52;c;?\007\033[5n'; read -srd n got; echo $got > got`,
    );
    await expect.poll(() => read(scratch, 'got')).toBe('\x1b[0\n');
    expect(await display.readClipboard()).toContain('two');
  });

  await app.inMain(
    ({ shell }) => void (shell.openExternal = async (url) => void (globalThis.opened = url)),
  );
  await keys.run(String.raw`clear; printf 'http://localhost:1/cart\nsrc/pears.ts:2 failed\n'`);
  await expect(app.screen).toHaveText(/^http:.*failed/);
  const follow = async (y: number, modifiers = []) => {
    await app.screen.hover({ force: true, position: { x: 20, y } });
    await expect(app.terminal.locator('.xterm-cursor-pointer')).toHaveCount(1);
    await app.screen.click({ force: true, position: { x: 20, y }, modifiers });
    await app.screen.hover({ force: true, position: { x: 300, y: 100 } });
  };
  await follow(8, ['Control']);
  await expect.poll(() => app.inMain(() => globalThis.opened)).toBe('http://localhost:1/cart');

  await keys.press('ctrl+shift+f');
  await expect(app.terminal.getByRole('textbox', { name: 'Find in the terminal' })).toBeFocused();
  await keys.type('failed');
  await expect(app.terminal.getByRole('search')).toContainText('1 of 1');
  await keys.press('Escape', 'ctrl+shift+a');
  await expect(app.attachments).toHaveCount(1);
  await expect(app.message).toBeFocused();
  await app.screen.click({ force: true, position: { x: 300, y: 100 } });
  await app.button('Add to message').click();
  await app.send('Fix it');
  await expect
    .poll(() => JSON.stringify(scratch.agent.prompts))
    .toMatch(/(?<!2 )failed.*cart\\nsrc\/pears.ts:2 failed/);

  await follow(26);
  await expect(app.page.getByRole('region', { name: /^(Changes|Files)$/ })).toContainText(
    'pears.ts',
  );
});

test('a kill leaves no process, and the text returns above a new shell', async ({
  holdfast,
  scratch,
  keys,
}) => {
  const app = await holdfast.openProject();
  await openTerminal(app, keys);
  const job = (name) => `sh -c 'echo $$ > ${name}; trap "" HUP TERM; exec sleep 600'`;
  await keys.run(
    `nohup ${job('a')} & setsid -f ${job('b')}; echo kept-$((1+1)); printf '\\033[?1003h\\033[?1004h'; ${job('c')}`,
  );
  await expect.poll(() => ['a', 'b', 'c'].every((name) => scratch.pidIn(name))).toBe(true);
  await expect(app.terminal.getByRole('tab')).toHaveText(['sleep']);
  await app.kill();
  await expect
    .poll(() => ['a', 'b', 'c'].map((name) => scratch.pidIn(name)).filter(isAlive))
    .toEqual([]);
  await expect.poll(() => scratch.processes()).toEqual([]);

  scratch.write(
    'home/.bash_profile',
    '[ -t 0 ] && { stty raw -echo; echo recording; exec cat > input; }',
  );
  const again = await holdfast.open();
  await expect(again.screen).toContainText(/kept-2.*recording/);
  await expect(again.message).toBeFocused();
  await again.screen.click({ force: true });
  await keys.type('x');
  await expect.poll(() => read(scratch, 'input')).toBe('x');
});

test('Run offers the project’s scripts, and goes on with no window', async ({
  holdfast,
  scratch,
}) => {
  const dev = `python3 -u -m http.server 0 --bind 127.0.0.1`;
  scratch.write('orchard/Procfile', `web: ${dev}\n`);
  const app = await holdfast.openProject();
  await app.button('Run').click();
  await app.choose(dev);
  await expect(app.screen).toContainText(/port \d+/);
  const [, port] = /port (\d+)/.exec(await app.screen.innerText());
  await expect(app.button(`Running: web :${port}`)).toBeVisible();
  await expect(app.sidebar).toContainText(`:${port}`);
  expect(JSON.parse(read(scratch, '../data/settings.json')).projects).toEqual({
    [scratch.project]: { run: { web: dev } },
  });

  const dialogs = await app.answerDialogs('Keep running');
  await Promise.all([app.page.waitForEvent('close'), app.closeWindow()]);
  expect(await dialogs.asked()).toEqual(['A terminal is still running.']);
  expect((await fetch(`http://127.0.0.1:${port}/Procfile`)).ok).toBe(true);

  const opening = app.electron.waitForEvent('window');
  await holdfast.run().code;
  const back = new app.constructor(app.electron, await opening);
  await expect(back.screen).toContainText('GET /Procfile');
  await back.button('Stop web').click();
  await expect(back.terminal.getByRole('status')).toHaveText('Stopped.');
  await back.button('Run').click();
  await expect(back.button(/^Running: web :\d+$/)).toBeVisible();
});

test('a `!` command runs in a terminal, which outlives a crash of the terminals’ process as text', async ({
  holdfast,
  scratch,
  keys,
}) => {
  const app = await holdfast.openProject();
  await app.message.fill('!git init -q; echo a > a; git add -N a; git add -p; sleep 600');
  await app.button('Run in terminal').click();
  await expect(app.screen).toContainText(/Stage (addition|this hunk)/);
  await expect(app.message).toHaveValue('');
  await keys.run('y');
  await expect
    .poll(() => read(scratch, '.git/objects/78/981922613b2afb6025042ff6bd878ac1994e85'))
    .not.toBeNull();

  await expect(app.terminal.getByRole('tab')).toHaveAttribute('title', /sleep/);
  await app.inMain(({ app }) => {
    process.kill(
      app.getAppMetrics().find(({ name }) => name === 'Holdfast terminals').pid,
      'SIGKILL',
    );
  });
  await expect(app.terminal.getByRole('status')).toContainText('crashed');
  await app.button('Start a shell').click();
  await keys.run('echo again-$((1+1))');
  await expect(app.screen).toContainText('again-2');
});

test('a remote folder’s terminal shares the connection', async ({
  holdfast,
  scratch,
  ssh,
  keys,
}) => {
  ssh.addToSettings();
  const app = await holdfast.open([ssh.location(scratch.project)]);
  await openTerminal(app, keys);
  await keys.run('~.');
  await keys.run('read -rsp "Password: " word; echo "$word $SSH_TTY" > answer');
  await expect(app.screen).toContainText(/answer\s*Password:/);
  await keys.run('hunter2');
  await expect.poll(() => read(scratch, 'answer')).toMatch(/^hunter2 \/dev\/pts\/\d+\n$/);
  await expect(app.screen).not.toContainText('hunter2');
  expect(ssh.connections).toBe(1);
});

test('an open find field does not take the keys that are meant for another tab', async ({
  holdfast,
  scratch,
  keys,
}) => {
  const app = await holdfast.openProject();
  await openTerminal(app, keys);
  await keys.press('ctrl+shift+f');
  await expect(app.terminal.getByRole('textbox', { name: 'Find in the terminal' })).toBeFocused();
  await app.button('New terminal').click();
  await expect(app.terminal.getByRole('tab')).toHaveText(['bash', 'bash']);
  await expect(app.screen).toContainText(/[$#]/);
  await keys.run('echo pears > fruit');
  await expect.poll(() => read(scratch, 'fruit')).toBe('pears\n');
});

test('Tab and Ctrl keys that are typed before the terminal is ready are the program’s', async ({
  holdfast,
  scratch,
  keys,
}) => {
  scratch.write('orchard/fruit', '');
  const app = await holdfast.openProject();
  // The terminal waits for its font, so this keeps it from being ready.
  await app.page.evaluate(() => {
    const { promise, resolve } = Promise.withResolvers();
    Object.assign(window, { finishLoading: resolve });
    document.fonts.load = () => promise;
  });
  await app.message.click();
  await keys.press('ctrl+grave');
  await keys.type('echo plums junk');
  await keys.press('ctrl+w');
  await keys.type('> fru');
  await keys.press('Tab', 'Return');
  await app.page.evaluate(() => window.finishLoading([]));
  await expect.poll(() => read(scratch, 'fruit')).toBe('plums\n');
});

test('the focus stays in the terminal when the terminals’ process crashes', async ({
  holdfast,
  keys,
}) => {
  const app = await holdfast.openProject();
  await openTerminal(app, keys);
  await app.inMain(({ app }) => {
    const { pid } = app.getAppMetrics().find(({ name }) => name === 'Holdfast terminals');
    process.kill(pid, 'SIGKILL');
  });
  await expect(app.terminal.getByRole('status')).toContainText('crashed');
  await expect(app.terminal.locator('.xterm-helper-textarea')).toBeFocused();
});

test('a commit from a draft asks for its signing key’s passphrase in a terminal, and makes no session', async ({
  holdfast,
  scratch,
}) => {
  const signer = scratch.write(
    'signer',
    `#!/bin/sh
     printf 'Passphrase: ' > /dev/tty && read -r answer < /dev/tty || exit 2
     cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo "$answer"`,
  );
  sh(
    scratch,
    `${identity}; touch a; ${commitAll}; echo pear > a
     chmod +x ${signer}; git config gpg.program ${signer}; git config commit.gpgSign true`,
  );
  const app = await holdfast.openProject();
  await app.button('Changes').click();
  await app.button('Commit').click();
  await app.field('Commit message').fill('Ripen');
  await app.dialog.getByRole('button', { name: 'Commit' }).click();
  await app.button('Run in terminal').click();
  await expect(app.screen).toContainText('Passphrase:');
  await app.page.keyboard.type('medlar\n');

  await expect(app.page.getByRole('group', { name: 'Git action' })).toContainText(
    'Committed 1 file',
  );
  expect(sh(scratch, 'git cat-file commit HEAD')).toContain('gpgsig medlar\n\nRipen');
  await expect(app.sessions).toHaveCount(0);
});

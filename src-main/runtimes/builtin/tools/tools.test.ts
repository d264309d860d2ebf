import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { launchBuiltin, results, toolsIn } from '../../../../testing/builtin';
import { until } from '../../../../testing/in-process';
import { isAlive } from '../../../../testing/scratch';

const call = (name, input) => ({ call: name, input });
const read = (file, more = {}) => call('read', { path: file, ...more });
const edit = (file, oldText, newText, more = {}) =>
  call('edit', { path: file, oldText, newText, ...more });

test('read is paged, and AGENTS.md is in the system prompt', async () => {
  const launched = await launchBuiltin();
  launched.scratch.write('orchard/AGENTS.md', Buffer.from('\uFEFFPrefer pears.', 'utf16le'));
  launched.scratch.write('orchard/a.txt', 'one\ntwo\nthree\n');
  launched.scratch.write('orchard/b.bin', Buffer.from([0, 0, 1, 2, 0, 0, 255]));
  expect(
    await results(launched, read('a.txt', { offset: 2, limit: 1 }), read('b.bin'), read('c')),
  ).toEqual([
    '2\ttwo\n[3 lines in all. Go on at offset 3.]',
    expect.stringContaining('not a text file'),
    expect.stringContaining('does not exist'),
  ]);
  expect(launched.server.said('system')[0]).toContain('Prefer pears.');
});

test.each([
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16 and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['mixed line ends', (text) => Buffer.from(text.replace('\n', '\r\n'))],
])('an edit keeps %s', async (_, saved) => {
  const launched = await launchBuiltin();
  const file = launched.scratch.write(
    'orchard/a.txt',
    saved('café au lait\nold one\nold two\nend\n'),
  );
  await results(launched, read('a.txt'), edit('a.txt', 'one\nold two', '$& é\nnew'));
  expect(fs.readFileSync(file)).toEqual(saved('café au lait\nold $& é\nnew\nend\n'));
});

test('an edit refuses what is unread, ambiguous, absent, unencodable or changed', async () => {
  const launched = await launchBuiltin();
  const file = launched.scratch.write('orchard/a.txt', Buffer.from('café x x\n', 'latin1'));
  const outcomes = await results(
    launched,
    edit('a.txt', 'x', 'y'),
    read('a.txt'),
    edit('a.txt', 'x', 'y'),
    edit('a.txt', 'z', 'y'),
    edit('a.txt', 'caf', '日本'),
    edit('a.txt', 'x', 'y', { everywhere: true }),
  );
  const words = [
    'have not read',
    'not Unicode',
    'occurs 2 times',
    'does not occur',
    'mix two encodings',
    'Wrote',
  ];
  expect(outcomes).toEqual(words.map((word) => expect.stringContaining(word)));
  expect(fs.readFileSync(file, 'latin1')).toBe('café y y\n');

  fs.writeFileSync(file, 'the user’s y');
  const later = await results(
    launched,
    edit('a.txt', 'y', 'z'),
    call('write', { path: file, content: '' }),
  );
  for (const outcome of later) expect(outcome).toContain('has changed since you read it');
  expect(fs.readFileSync(file, 'utf8')).toBe('the user’s y');
});

test.each([
  ['Shift-JIS', '2f2f2093fa967b8cea835c0a'],
  ['Big5', '2f2f20b35ca55cbb5c0a'],
  ['UTF-8 that was cut', 'e697a5e69c0a'],
])('an edit of a file in %s changes one byte', async (_, comment) => {
  const launched = await launchBuiltin();
  const saved = (count) =>
    Buffer.concat([Buffer.from(comment, 'hex'), Buffer.from(`n = ${count};\r\n`)]);
  const file = launched.scratch.write('orchard/a.c', saved(1));
  const [shown] = await results(launched, read('a.c'), edit('a.c', 'n = 1', 'n = 2'));
  expect(shown).toMatch(/not Unicode[^]*\uFFFD/);
  expect(fs.readFileSync(file)).toEqual(saved(2));
});

test('a file that changes while the permission waits is left alone', async () => {
  const { server, scratch, window } = await launchBuiltin({ settings: { permissionMode: 'ask' } });
  const file = scratch.write('orchard/a.txt', 'old');
  server.reply(read('a.txt'), edit('a.txt', 'old', 'new'));
  await window.send('go');
  const { tool } = await until(() => window.activity.asks[0]);
  expect(tool.diffs).toEqual([{ path: file, oldText: 'old', newText: 'new', skippedLines: 0 }]);
  fs.writeFileSync(file, 'old, and mine');
  await window.answer({ kind: 'option', optionId: 'allow' });
  await window.quiet();
  expect(fs.readFileSync(file, 'utf8')).toBe('old, and mine');
});

test('search and list honour .gitignore', async () => {
  const launched = await launchBuiltin();
  launched.scratch.write('orchard/.gitignore', 'built\n');
  launched.scratch.write('orchard/built/a.js', '--needle');
  launched.scratch.write('orchard/src/a.js', 'hay\n--needle\n');
  expect(await results(launched, call('search', { pattern: '--need.e' }), call('list'))).toEqual([
    './src/a.js:2:--needle',
    '.gitignore\nsrc/a.js',
  ]);
});

test('malformed arguments and unknown tools go back to the model', async () => {
  const launched = await launchBuiltin();
  expect(
    await results(launched, call('read', { path: 5 }), call('fly'), call('read', '{"path": ')),
  ).toEqual([
    expect.stringMatching(/not valid[^]*path/),
    'There is no tool “fly”.',
    expect.stringContaining('not valid JSON'),
  ]);
  expect(launched.window.session.status).toBe('idle');
});

test('a progress bar does not push a warning out of a command’s result', async () => {
  const launched = await launchBuiltin();
  const command = String.raw`for step in $(seq 6000); do
    printf '\rDownloading piece %s of 6000' $step
    if [ $step = 3100 ]; then printf '\nwarning: a checksum does not match\n'; fi
  done`;
  const [result] = await results(launched, call('shell', { command }));
  expect(result.split('\n')).toEqual([
    'Downloading piece 3100 of 6000',
    'warning: a checksum does not match',
    'Downloading piece 6000 of 6000',
    '[The command exited with code 0.]',
  ]);
});

test('the shell ends a command at its limit, and leaves a background one running', async () => {
  const launched = await launchBuiltin();
  const { scratch, window } = launched;
  const server = call('shell', {
    command: 'echo $$ > server.pid; echo up; sleep 60',
    background: true,
  });
  const stubborn = call('shell', { command: scratch.stubbornTool(), timeoutSeconds: 1 });
  const failing = call('shell', { command: 'echo no >&2; exit 3' });
  expect(await results(launched, server, stubborn, failing)).toEqual([
    expect.stringMatching(/^up\n.*background/),
    expect.stringContaining('time limit'),
    'no\n[The command exited with code 3.]',
  ]);
  const alive = ['server.pid', 'tool.pid', 'tool-child.pid'].map((name) =>
    isAlive(scratch.pidIn(name)),
  );
  expect(alive).toEqual([true, false, false]);
  expect(window.activity.processes).toHaveLength(1);
});

test('an answer to a question goes to the model', async () => {
  const { server, window } = await launchBuiltin({ settings: { permissionMode: 'read-only' } });
  server.reply(call('question', { question: 'Which?' }));
  await window.send('go');
  await window.answer({ kind: 'values', values: { answer: 'pears' } });
  await window.quiet();
  expect(server.said('tool')).toEqual(['The user answered: pears']);
});

test.each([
  ['read-only', ['passes', 'asks', 'rejects', 'rejects', 'rejects']],
  ['ask', ['passes', 'asks', 'asks', 'asks', 'asks']],
  ['edits', ['passes', 'asks', 'passes', 'asks', 'asks']],
  ['allow', ['passes', 'passes', 'passes', 'passes', 'passes']],
])('%s mode, with a symlink that leads outside', async (permissionMode, expected) => {
  const { server, scratch, window } = await launchBuiltin({ settings: { permissionMode } });
  scratch.write('orchard/a.txt', 'inside');
  scratch.write('home/secret.txt', 'outside');
  fs.symlinkSync(scratch.home, path.join(scratch.project, 'link'));
  server.reply(
    read('a.txt'),
    read('link/secret.txt'),
    call('write', { path: 'b.txt', content: '' }),
    call('write', { path: 'link/new.txt', content: '' }),
    call('shell', { command: 'true' }),
  );
  await window.send('go');
  await until(async () => {
    if (window.activity.asks[0]) await window.answer({ kind: 'option', optionId: 'reject' });
    return window.texts('assistant').length > 0;
  });

  const verdicts = { Reject: 'asks', 'Rejected: read-only': 'rejects', null: 'passes' };
  expect(toolsIn(window).map(({ decision }) => verdicts[decision])).toEqual(expected);
  expect(fs.existsSync(path.join(scratch.home, 'new.txt'))).toBe(permissionMode === 'allow');
  expect(server.said('tool')[1].includes('outside')).toBe(permissionMode === 'allow');
});

test('a small edit of a large file shows just that, and ~ is not a folder', async () => {
  const launched = await launchBuiltin();
  launched.scratch.write('orchard/big.txt', `${'x\n'.repeat(900_000)}old\n${'y\n'.repeat(9)}`);
  const tilde = call('write', { path: '~/.profile', content: '' });
  const outcomes = await results(launched, read('big.txt'), edit('big.txt', 'old', 'new'), tilde);
  expect(toolsIn(launched.window)[1].diffs).toMatchObject([
    { oldText: 'x\nx\nx\nold\ny\ny\ny', newText: 'x\nx\nx\nnew\ny\ny\ny', skippedLines: 899_997 },
  ]);
  expect(outcomes[2]).toContain('absolute path');
});

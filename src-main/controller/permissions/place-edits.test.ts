import { expect, test, vi } from 'vitest';
import { diffOfTexts, parseDiff } from '#contract/diff';
import { launch, until } from '../../../testing/in-process';
import { launchRemote } from '../../../testing/remote';

const rows = Array.from({ length: 20 }, (_, at) => `row ${at + 1};\n`).join('');
const twice = rows.replace('row 3;', 'pear').replace('row 18;', 'pear');

const editOf = (path, pairs, rawInput = {}) => ({
  permission: {
    toolCallId: path,
    kind: 'edit',
    rawInput,
    content: pairs.map(([oldText, newText]) => ({ type: 'diff', path, oldText, newText })),
  },
});

/** Waits for the file to be read. Returns the card's changed lines with their numbers, or else its note. */
async function cardFor(window, path) {
  const { tool, note } = await until(() =>
    window.activity?.asks.find(
      ({ tool, note }) => tool.paths[0] === path && (note || 'skippedLines' in tool.diffs[0]),
    ),
  );
  const [{ oldText, newText, skippedLines }] = tool.diffs;
  if (skippedLines === undefined) return note;
  return parseDiff(diffOfTexts(oldText ?? '', newText), skippedLines)
    .filter(({ sign }) => sign !== ' ')
    .map((line) => `${line.sign === '-' ? line.old : line.new}${line.sign}${line.text}`)
    .join(' ');
}

const said = (words) => expect.stringContaining(words);
// prettier-ignore
const cases = [
  ['part-of-a-line', rows, [['w 12', 'w $&']], '12-row 12; 12+row $&;'],
  ['crlf', rows.replaceAll('\n', '\r\n'), [['9;\nrow 10', '9;\npear']], '10-row 10; 10+pear;'],
  ['marked', '\uFEFFpear\n', [['\uFEFFpear\n', '\uFEFFplum\n']], '1-pear 1+plum'],
  ['two-hunks', rows, [['row 2;\n', 'row 2;\npear\n'], ['row 19;\n', 'plum\n']], '3+pear 19-row 19; 20+plum'],
  ['no-last-newline', 'fig\npear', [['pear\n', 'plum\n']], '2-pear 2+plum'],
  ['line-end', rows, [[' 7;', '']], '7-row 7; 7+row'],
  ['all', twice, [['pear', 'plum']], '3-pear 3+plum 18-pear 18+plum', { replace_all: true }],
  ['overwritten', rows, [[null, rows.replace('row 5;', 'pear')]], '5-row 5; 5+pear'],
  ['new', null, [[null, 'pear\n']], '1+pear'],
  ['large', `${'fig\n'.repeat(400_000)}pear\n`, [['pear', 'plum']], '400001-pear 400001+plum'],
  ['twice', twice, [['pear', 'plum']], said('occurs more than once')],
  ['absent', rows, [['pear', 'plum']], said('was not found')],
  ['minified', `${'fig;'.repeat(900)}pear`, [['pear', 'plum']], said('too long to show')],
  ['huge', `${'fig\n'.repeat(600_000)}pear\n`, [['pear', 'plum']], said('too large')],
  ['binary', '\0\0', [[null, 'pear']], said('holds now is replaced')],
];

test('a card shows an edit at its lines in the file, or says why it cannot', async () => {
  const { window, agent, scratch } = await launch();
  for (const [path, text] of cases) if (text !== null) scratch.write(`orchard/${path}`, text);
  agent.on('go', ...cases.map(([path, , pairs, , input]) => editOf(path, pairs, input)));
  await window.send('go');
  for (const [path, , , expected] of cases) {
    expect.soft(await cardFor(window, path), path).toEqual(expected);
    await window.answer({ kind: 'option', optionId: 'reject_once' });
  }
});

test('Claude Code deletes a line’s newline with its text', async () => {
  const { window, agent, scratch } = await launch();
  scratch.write('orchard/rows', rows);
  agent.plan({ name: '@agentclientprotocol/claude-agent-acp' });
  agent.on('go', editOf('rows', [['row 7;', '']]));
  await window.send('go');
  expect(await cardFor(window, 'rows')).toBe('7-row 7;');
});

test('the file is read over SSH', async () => {
  const { window, agent, scratch } = await launchRemote();
  scratch.write('orchard/far', rows);
  agent.on('go', editOf('far', [['row 12', 'pear']]));
  await window.send('go');
  expect(await cardFor(window, 'far')).toBe('12-row 12; 12+pear;');
});

test('neither the card, nor its answer, nor Stop waits for a read that never ends', async () => {
  const { main, window, agent } = await launch();
  const { disk } = main.parts.hosts.local;
  const readFile = disk.readFile.bind(disk);
  const hung = [];
  vi.spyOn(disk, 'readFile').mockImplementation((path, most) =>
    path.endsWith('.slow') ? new Promise(() => hung.push(path)) : readFile(path, most),
  );
  agent.on('go', ...['a.slow', 'b.slow'].map((path) => editOf(path, [['pear', 'plum']])));
  await window.send('go');
  await window.answer({ kind: 'option', optionId: 'allow_once' });
  await until(() => window.activity.asks[0]?.tool.paths[0] === 'b.slow');
  await window.stop();
  await window.status('stopped');
  expect(hung).toHaveLength(2);
});

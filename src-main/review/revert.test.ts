import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { diffOfTexts, hunksOf, parseDiff, textOfHunk } from '#contract/diff';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { reviewer } from '../../testing/review';
import { apply, launchIn } from '../../testing/undo';
import { withoutHunk } from './hunk-reversal';

const twoHunks = '!sed -i "s/^3$/three/; s/^30$/thirty/" a';
const takeBack = (window, reply) => apply(window, { kind: 'unrevert', ...reply.value });

describe.each([
  ['local', 'turn'],
  ['local', 'uncommitted'],
  ['ssh', 'uncommitted'],
])('%s, in the %s scope', (where, scope) => {
  test(
    'a hunk and every kind of file are reverted, and each revert is undone',
    { timeout: 90_000 },
    async () => {
      const { scratch, window, read } = await launchIn(
        `seq 40 > a; seq 100 120 > old; mkdir deep; echo x > deep/gone; echo r > run; ln -s a link; ${commitAll}`,
        { where },
      );
      const start = contentsOf(scratch.project);
      await window.turn(
        `${twoHunks}; mv old new; rm -r deep; chmod +x run; ln -sf new link; echo m > made`,
      );
      const changed = contentsOf(scratch.project);
      const review = reviewer(window);

      const reverts = [await (await review.draw(scope, 'a', 1))()];
      expect(read('a').match(/[a-z]+/g)).toEqual(['three']);
      expect(await review.changedLines(scope, 'a')).toEqual(['-3 3', '+3 three']);
      for (const { path } of (await review.list(scope)).files) {
        reverts.push(await (await review.draw(scope, path))());
      }
      expect(contentsOf(scratch.project)).toEqual(start);
      expect(await review.summary(scope)).toEqual([]);

      for (const reply of reverts.reverse()) await takeBack(window, reply);
      expect(contentsOf(scratch.project)).toEqual(changed);
    },
  );
});

test.each(['turn', 'uncommitted'])(
  'in the %s scope, what changed since it was drawn is refused',
  async (scope) => {
    const { scratch, window, read } = await launchIn(`seq 40 > a; ${commitAll}`);
    await window.turn(twoHunks);
    const review = reviewer(window);
    const [file, first, second] = [
      await review.draw(scope, 'a'),
      await review.draw(scope, 'a', 0),
      await review.draw(scope, 'a', 1),
    ];
    sh(scratch, 'sed -i s/^5$/five/ a; echo more >> a');
    const edited = read('a');
    for (const press of [file, first]) {
      expect(await press()).toMatchObject({
        message: expect.stringMatching(/changed since this diff was shown/),
      });
    }
    expect(read('a')).toBe(edited);
    expect(await second()).toMatchObject({ ok: true });
    expect(read('a')).toBe(edited.replace('thirty', '30'));
  },
);

test('a second press does not revert a hunk that is alike', async () => {
  const { window, read } = await launchIn('(seq 20; seq 20) > a');
  await window.turn('!sed -i s/^10$/ten/ a');
  const press = await reviewer(window).draw('turn', 'a', 0);
  expect((await Promise.all([press(), press()])).map(({ ok }) => ok)).toEqual([true, false]);
  expect(read('a').match(/^(10|ten)$/gm)).toEqual(['10', 'ten']);
});

test('line ends, a code page, a missing last line end and ignored white space stay as they are', async () => {
  const { scratch, window } = await launchIn(`echo 'crlf text eol=crlf' > .gitattributes
    seq 40 | sed 's/$/\\r/' > crlf; (printf 'caf\\xe9\\n'; seq 2 39; printf 40) > latin; seq 40 > space; ${commitAll}`);
  const start = contentsOf(scratch.project);
  await window.turn(
    `!sed -i s/^40/forty/ crlf latin space; sed -i 's/^39/  39/' space; echo >> latin`,
  );
  const review = reviewer(window);
  for (const path of ['crlf', 'latin']) await (await review.draw('uncommitted', path, 0))();
  await (
    await review.draw('uncommitted', 'space', 0, true)
  )();
  expect(sh(scratch, 'tail -2 space; sed -i s/..39/39/ space')).toBe('  39\n40\n');
  expect(contentsOf(scratch.project)).toEqual(start);

  sh(scratch, 'rm crlf');
  await (
    await review.draw('uncommitted', 'crlf')
  )();
  expect(contentsOf(scratch.project)).toEqual(start);
});

test('a revert that could not be undone is refused, and so is one beside a running turn', async () => {
  const { main, scratch, window } = await launchIn(`echo a > a; ${commitAll}; echo b > a`);
  const review = reviewer(window);
  const refusal = async () => (await (await review.draw('uncommitted', 'a'))()).message;
  const before = contentsOf(scratch.project);

  await window.send('!echo begun; sleep 600');
  await until(() => window.items.some(({ output }) => output));
  expect(await refusal()).toMatch(/turn is running/);
  await window.stop();
  await main.parts.settings.change(['projects', scratch.project, 'checkpoints'], false);
  expect(await refusal()).toMatch(/switched off/);
  expect(contentsOf(scratch.project)).toEqual(before);
});

test('the agent is told of a revert', async () => {
  const { window, agent } = await launchIn('echo a > a');
  await window.turn('hello');
  await window.turn('!echo b > a');
  await (
    await reviewer(window).draw('turn', 'a')
  )();
  await window.turn('again');
  expect(JSON.stringify(agent.prompts.at(-1))).toMatch(
    /The user reverted changes to these files.*\\na/,
  );
});

test('a revert that a crash cuts short is finished afterwards, and can then be undone', async () => {
  const { main, scratch, window, read } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  const press = await reviewer(window).draw('turn', 'a');
  const put = vi
    .spyOn(main.parts.hosts.local.disk, 'put')
    .mockReturnValue(new Promise(() => undefined));
  void press();
  await until(() => put.mock.calls.length > 0);

  const next = await (await main.crash({ timing: { watchdogMs: 1 } })).window(window.editor.id);
  const [undo] = next.stores.undoing.state.getState().unfinished;
  expect(undo).toMatchObject({ kind: 'revert', files: 1 });
  await next.stores.undoing.resolveUnfinished({ undoId: undo.id, choice: 'finish' });
  expect(read('a')).toBe('a\n');
  const { ledgerId } = await until(() => next.items.find(({ type }) => type === 'restored'));
  await apply(next, { kind: 'unrevert', ledgerId });
  expect(fs.readFileSync(`${scratch.project}/a`, 'utf8')).toBe('b\n');
});

test('reverting every hunk, in any order, gives the earlier text', async () => {
  const text = fc.array(fc.constantFrom('a\n', 'b\r\n', '\n', '}\n', '-\n', '\\ \n'), {
    maxLength: 6,
  });
  const part = fc.tuple(text, text).map((pair) => pair.map((lines) => lines.join('')));
  const end = fc.constantFrom('', 'end', 'end\n');
  const property = fc.asyncProperty(
    fc.array(part, { maxLength: 4 }),
    end,
    end,
    fc.nat(),
    async (parts, oldEnd, newEnd, pick) => {
      const apart = (at) => Array.from({ length: 8 }, (_, line) => `${at}.${line}\n`).join('');
      const whole = (side, last) => parts.map((pair, at) => pair[side] + apart(at)).join('') + last;
      const earlier = whole(0, oldEnd);
      let now = whole(1, newEnd);
      for (let left = 20; left > 0 && now !== earlier; left--) {
        const body = diffOfTexts(earlier, now);
        const lines = parseDiff(body);
        const span = hunksOf(lines)[pick % hunksOf(lines).length];
        const drawn = { hunk: textOfHunk(lines, span), line: lines[span.start].old };
        now = String(withoutHunk(Buffer.from(now), Buffer.from(body), drawn));
      }
      expect(now).toBe(earlier);
    },
  );
  await fc.assert(property, { seed: 17, numRuns: 300 });
});

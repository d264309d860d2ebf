import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { launch, Main } from '../../../testing/in-process';
import { bodiesOf, importBytes } from '../../../testing/library';
import { png } from '../../../testing/png';
import { createSession } from '../../sessions/create-session';
import { exportSession } from './export';

async function exported(main, sessionId, format = 'jsonl') {
  const file = path.join(main.scratch.root, randomUUID());
  await exportSession(main.parts, sessionId, format, file);
  return fs.readFileSync(file);
}

/** A transcript with each attachment's bytes in place of its id. */
async function contentOf(main, sessionId) {
  const { attachments, blobs } = main.parts;
  const resolved = ({ id, name }) => {
    const { content } = attachments.get(id);
    return {
      name,
      content,
      bytes: content.sha256 && fs.readFileSync(blobs.pathOf(content.sha256), 'base64'),
    };
  };
  const bodies = await bodiesOf(main, sessionId);
  return bodies.map((body) =>
    body.attachments ? { ...body, attachments: body.attachments.map(resolved) } : body,
  );
}

async function realSession() {
  const launched = await launch();
  const { window } = launched;
  const files = [
    new File([png(8, 8)], 'shot.png'),
    new File([Buffer.alloc(2_000_000, '\0\x01\x02')], 'data.bin'),
    new File([], 'empty'),
  ];
  window.stores.attachments.addFiles(window.editor, files);
  await window.turn('look');
  await window.turn("!echo '```'");
  return launched;
}

test('a real session comes back whole, in chunks, with none of its private records', async () => {
  const { main, window, agent } = await realSession();
  const bytes = await exported(main, window.sessionId);
  const lines = String(bytes).trimEnd().split('\n');
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(1_100_000);
  const secrets = [
    agent.prompts[0].sessionId,
    ...main.rows('SELECT id FROM operations').map(({ id }) => id),
  ];
  for (const word of [...secrets, 'permissionMode', '"pid"']) {
    expect(String(bytes)).not.toContain(word);
  }

  const other = new Main();
  const { sessionId } = await importBytes(other, bytes);
  expect(sessionId).toBe(window.sessionId);
  expect(await contentOf(other, sessionId)).toEqual(await contentOf(main, sessionId));

  const withoutAChunk = lines.filter(
    (_, index) => index !== lines.findIndex((line) => line.length > 1_000_000),
  );
  const torn = await importBytes(other, withoutAChunk.join('\n'), { asCopy: true });
  const [{ attachments }] = await contentOf(other, torn.sessionId);
  expect(attachments.map(({ content }) => content.kind)).toEqual(['image', 'failed', 'text']);
});

test('Markdown holds the messages, and output cannot close its fence', async () => {
  const { main, window } = await realSession();
  const markdown = String(await exported(main, window.sessionId, 'markdown'));
  expect(markdown).toContain('# look\n\n## You\n\nlook\n\n- Attached: shot.png\n');
  expect(markdown).toContain('## Agent\n\necho: look\n');
  expect(markdown).toContain('````\n```\n````');
});

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('}{', '"\\', '\r\n', '\u2028', '\uFEFF', '\x1a', '\ud800'),
);
const constant = fc.constant;
const body = fc.oneof(
  fc.record({ type: constant('user'), text, attachments: constant([]), confirmed: constant(true) }),
  fc.record({ type: fc.constantFrom('assistant', 'thought', 'quarantine'), text }),
  fc.record({ type: constant('ending'), outcome: fc.constantFrom('stopped', 'failed'), text }),
  fc.record({
    type: constant('plan'),
    steps: fc.array(fc.record({ content: text, status: constant('pending') })),
  }),
  fc.record({
    type: fc.constantFrom('tool', 'shell'),
    kind: constant('edit'),
    status: constant('completed'),
    title: text,
    input: text,
    output: text,
    paths: fc.array(text),
    decision: fc.option(text),
    diffs: fc.array(fc.record({ path: text, oldText: fc.option(text), newText: text }), {
      maxLength: 2,
    }),
    exitCode: fc.option(fc.nat()),
  }),
);

test('any transcript round-trips, and a tear at any byte costs only its line', async () => {
  const [from, to] = [new Main(), new Main()];
  const property = fc.asyncProperty(
    fc.array(body, { maxLength: 12 }),
    fc.nat(),
    fc.boolean(),
    async (bodies, at, goesOn) => {
      const id = randomUUID();
      createSession(from.parts, id, 'standalone', { title: 'Any' });
      from.parts.journal.append(
        id,
        id,
        bodies.map((one) => ({ type: 'item', body: one })),
      );
      const bytes = await exported(from, id);
      expect(await importBytes(to, bytes)).toMatchObject({ sessionId: id, damagedLines: [] });
      expect(await bodiesOf(to, id)).toEqual(bodies);

      // The rest of the line is lost, and with `goesOn` false the rest of the file too.
      const cut = at % bytes.length;
      const lineEnd = bytes.indexOf('\n', cut);
      const line = bytes.subarray(0, cut).filter((byte) => byte === 10).length;
      const torn = Buffer.concat([
        bytes.subarray(0, cut),
        bytes.subarray(goesOn ? lineEnd : bytes.length),
      ]);
      const result = await importBytes(to, torn, { asCopy: true });
      const isWhole = cut === lineEnd;
      if (line === 0 && !isWhole) return void expect(result.outcome).toBe('refused');

      const kept = bodies.filter((_, index) =>
        index + 1 === line ? isWhole : index + 1 < line || goesOn,
      );
      expect(await bodiesOf(to, result.sessionId)).toEqual(kept);
      expect(result.damagedLines).toEqual(isWhole || bytes[cut - 1] === 10 ? [] : [line + 1]);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 100 });
});

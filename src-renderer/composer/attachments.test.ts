import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { launch, until } from '../../testing/in-process';
import { png } from '../../testing/png';
import { completionText, triggerAt } from './completion-trigger';
import { describeAttachment } from './describe-attachment';
import { interpretPaste } from './paste';

const onDisk = (path: string) => ({ name: path.split('/').at(-1), path });

async function attach(window, ...files) {
  window.stores.attachments.addFiles(window.editor, files);
  await window.stores.attachments.settled();
  return window.editor.content.attachments.map(
    ({ id }) => window.main.parts.attachments.get(id).content,
  );
}

test('the type is judged by the bytes, and what is no sound image goes as a file', async () => {
  const { window } = await launch();
  const image = png(4, 4);
  const heic = Buffer.concat([
    Buffer.from('\0\0\0\x18ftypheic\0\0\0\0mif1heic', 'latin1'),
    Buffer.alloc(64),
  ]);
  const huge = Buffer.from(image);
  huge.writeUInt32BE(20_000, 16);
  huge.writeUInt32BE(20_000, 20);
  const contents = await attach(
    window,
    new File([image], 'really-an-image.txt'),
    new File(['words'], 'really-text.png', { type: 'image/png' }),
    new File([image.subarray(0, 50)], 'torn.png'),
    new File([heic], 'photo.heic'),
    new File([huge], '400-megapixels.png'),
    new File([], 'empty.png'),
  );
  expect(contents.map(({ kind }) => kind)).toEqual([
    'image',
    'text',
    'file',
    'file',
    'file',
    'text',
  ]);
});

test.each([
  ['UTF-8 with a BOM', 'Grüße', Buffer.from('\ufeffGrüße')],
  ['UTF-16', 'Grüße 世界', Buffer.from('\ufeffGrüße 世界', 'utf16le')],
  ['UTF-16 big-endian', 'Grüße', Buffer.from('\ufeffGrüße', 'utf16le').swap16()],
])('text saved as %s reaches the agent readable', async (_, text, bytes) => {
  const { window, agent } = await launch();
  await attach(window, new File([bytes], 'notes.txt'));
  await window.turn('read');
  expect(agent.prompts[0].prompt[1].text).toContain(`\n${text}\n`);
});

test.each([
  ['UTF-16 with no BOM', Buffer.from('plain log line', 'utf16le')],
  ['Windows-1252', Buffer.from('caf\xe9 \x93quoted\x94 5 \x80', 'latin1')],
  ['GBK', Buffer.from('c3fbb3c62ccafdc1bf0d0a', 'hex')],
  ['UTF-8 that was cut', Buffer.from('Grüße 世界').subarray(0, -1)],
])('text saved as %s goes as a file, and its chip says why', async (_, bytes) => {
  const { window, agent } = await launch();
  const [content] = await attach(window, new File([bytes], 'notes.txt'));
  expect(describeAttachment(content)).toContain('Not Unicode');
  await window.turn('read');
  expect(fs.readFileSync(fileURLToPath(agent.prompts[0].prompt.at(-1).uri))).toEqual(bytes);
});

test('folders, huge files and the workspace’s own files are linked; the rest is copied', async () => {
  const { window, scratch, agent } = await launch();
  const huge = scratch.write('huge.bin', '');
  fs.truncateSync(huge, 60 * 1024 * 1024);
  const outside = scratch.write('a "b" #1?.bin', Buffer.of(0, 1, 2));
  const paths = [
    scratch.home,
    huge,
    scratch.write('orchard/main.c', 'int x;'),
    scratch.write('orchard/a.png', png(2, 2)),
    outside,
  ];
  expect((await attach(window, ...paths.map(onDisk))).map(({ kind }) => kind)).toEqual([
    'link',
    'link',
    'link',
    'image',
    'file',
  ]);

  fs.rmSync(outside);
  await window.turn('look');
  const blocks = agent.prompts[0].prompt.filter(({ type }) => type !== 'text');
  expect(blocks.slice(0, 3).map(({ uri }) => fileURLToPath(uri))).toEqual(paths.slice(0, 3));
  expect(blocks[3]).toMatchObject({ type: 'image', data: png(2, 2).toString('base64') });
  expect([...fs.readFileSync(fileURLToPath(blocks[4].uri))]).toEqual([0, 1, 2]);
});

test('an agent that takes no images gets a path, whatever the name', async () => {
  const { window, agent, scratch } = await launch();
  agent.plan({ images: false });
  await attach(window, new File([png(2, 2)], `../../${'写'.repeat(200)}.png`));
  await window.turn();
  const path = fileURLToPath(agent.prompts[0].prompt[1].uri);
  expect(path.startsWith(`${scratch.data}/attached-files/`) && path.endsWith('.png')).toBe(true);
  expect(fs.readFileSync(path)).toEqual(png(2, 2));
});

test('a message sent during a reading takes the file along, and no other draft changes', async () => {
  const { main, window, agent } = await launch();
  const release = window.wire.hold('attachFile', 'request');
  window.stores.attachments.addFiles(window.editor, [new File(['late words'], 'late.txt')]);
  await window.send('with a file');
  await window.stores.navigation.newSession();
  const before = main.rows('SELECT id, revision, content FROM drafts');
  expect(agent.texts).toEqual([]);

  release();
  await until(() => agent.prompts.length > 0);
  expect(agent.prompts[0].prompt[1].text).toContain('late words');
  expect(main.rows('SELECT id, revision, content FROM drafts')).toEqual(before);
});

test('a file that cannot be read fails its message by name, and a crash settles a reading', async () => {
  const { main, window, agent } = await launch();
  window.stores.attachments.addFiles(window.editor, [onDisk('/no/such/gone.txt')]);
  await window.turn('with a file');
  expect(window.operations('failed')[0].failure.message).toMatch(/gone\.txt.*no longer there/);
  expect(agent.texts).toEqual([]);

  window.wire.hold('attachFile', 'request');
  window.stores.attachments.addFiles(window.editor, [new File(['x'], 'cut.txt')]);
  await window.editor.flush();
  const [{ id }] = window.editor.content.attachments;
  expect((await main.crash()).parts.attachments.get(id).content.kind).toBe('failed');
});

test('pasted files wait out a disk with no room for them, and hold up no other file', async () => {
  const { main, window, scratch } = await launch();
  const { attachments } = window.stores;
  const full = Object.assign(new Error('No space'), { code: 'ENOSPC' });
  const put = vi.spyOn(main.parts.blobs, 'put').mockRejectedValue(full);
  const kinds = () =>
    window.editor.content.attachments.map(({ id }) => main.parts.attachments.get(id)?.content.kind);

  const pasted = ['a', 'b', 'c', 'd'].map((name) => new File([name], name));
  attachments.addFiles(window.editor, [...pasted, onDisk(scratch.folder('linked'))]);
  await expect.poll(kinds).toEqual([...Array(4).fill('reading'), 'link']);
  put.mockRestore();
  await attachments.settled();
  expect(kinds()).toEqual([...Array(4).fill('text'), 'link']);
});

test('a paste can be edited until it is sent', async () => {
  const { window, agent } = await launch();
  const { attachments } = window.stores;
  attachments.addPaste(window.editor, 'one\r\ntwo');
  const [ref] = window.editor.content.attachments;
  await attachments.settled();
  expect(await window.request('readAttachmentText', { attachmentId: ref.id })).toMatchObject({
    value: 'one\ntwo',
  });

  const edits = attachments.editPaste(window.editor, ref);
  for (const text of ['e', 'ed', 'edited']) edits.write(text);
  await edits.done();
  await window.turn();
  expect(agent.prompts[0].prompt[0].text).toContain('\nedited\n');
  expect(
    await window.request('attachText', { attachmentId: ref.id, name: ref.name, text: 'later' }),
  ).toMatchObject({ reason: 'conflict' });
});

test('past a limit the refusal names it, and the draft is as it was', async () => {
  const { window } = await launch();
  const { editor } = window;
  const before = editor.content;
  window.stores.attachments.addFiles(editor, Array(101).fill(new File(['x'], 'x')));
  expect(editor.state.getState().refusal).toContain('100 attachments');
  window.stores.attachments.addPaste(editor, 'é'.repeat(11 * 1024 * 1024));
  expect(editor.state.getState().refusal).toContain('20 MB');
  expect(editor.content).toBe(before);
});

describe('a paste', () => {
  const bitmap = [new File([], 'image.png')];
  test.each([
    ['a screenshot', bitmap, '', 'files'],
    ['spreadsheet cells', bitmap, 'a\tb\n1\t2', 'inline'],
    ['an image from a browser', bitmap, 'https://example.com/a.png', 'files'],
    ['a copied file', [new File([], 'report.pdf')], '/home/report.pdf', 'files'],
    ['text at the limit', [], 'x'.repeat(10_000), 'inline'],
    ['text past it', [], 'x'.repeat(10_001), 'attach-text'],
  ])('of %s', (_, files, text, kind) => expect(interpretPaste(files, text, false).kind).toBe(kind));
});

test.each([
  ['see @src/ma', 'file'],
  ['/rev', 'command'],
  ['ada@example.com', undefined],
  ['/usr/bin', undefined],
  ['look in /usr', undefined],
  ['@done ', undefined],
  ['@icon@2x', 'file'],
  ['see @"my no', 'file'],
  ['@"my notes.md"', undefined],
])('completion for “%s”', (text, kind) => expect(triggerAt(text, text.length)?.kind).toBe(kind));

test('a completed path with a space is quoted', () => {
  expect(completionText('file', 'my notes.md')).toBe('@"my notes.md" ');
});

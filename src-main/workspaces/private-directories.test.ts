import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { launch, Main } from '../../testing/in-process';
import { importRecords } from '../../testing/library';
import { header } from '../../testing/session-files';
import { sha256 } from '../base/sha256';
import { faultOf } from './directory-faults';

async function chat(main = new Main()) {
  const window = await main.window(null);
  await window.stores.navigation.newSession('standalone');
  await window.turn('!touch made');
  const root = path.join(main.scratch.data, 'conversations');
  return {
    main,
    window,
    root,
    folder: path.join(root, `conversation-${sha256(window.sessionId)}`),
  };
}

/** Linux would give a directory made in its place the same inode. */
function replace(folder) {
  execFileSync('cp', ['-a', folder, `${folder}.copy`]);
  fs.renameSync(folder, `${folder}.old`);
  fs.renameSync(`${folder}.copy`, folder);
}

async function repairAndRetry(window) {
  await window.request('repairWorkspace', { sessionId: window.sessionId });
  await window.act(window.operations('failed')[0], 'retry', {
    profile: window.editor.content.profile,
  });
  await window.quiet();
}

test('a chat works in a private directory of its own, which is recorded', async () => {
  const { main, folder } = await chat();
  const { mode, dev, ino } = fs.statSync(folder, { bigint: true });
  expect(mode & 0o777n).toBe(0o700n);
  expect(fs.readdirSync(folder)).toEqual(['made']);
  expect(
    main.rows('SELECT device, inode FROM directories WHERE name = ?', path.basename(folder)),
  ).toEqual([{ device: String(dev), inode: String(ino) }]);
});

const tamperings = {
  'a symlink': (folder) => (
    fs.renameSync(folder, `${folder}.old`),
    fs.symlinkSync(`${folder}.old`, folder)
  ),
  'opened by other users': (folder) => fs.chmodSync(folder, 0o755),
  'not the one that Holdfast made': replace,
};

describe.each(['folder', 'root'])('when the %s is', (which) => {
  test.each(Object.keys(tamperings))(
    '%s, the turn is refused until it is repaired',
    async (reason) => {
      const made = await chat();
      const { window, folder } = made;
      tamperings[reason](made[which]);
      await window.turn('!touch second');

      const [{ message, failure }] = window.operations('failed');
      expect(message.text).toBe('!touch second');
      expect(failure).toEqual({
        message: expect.stringContaining(reason),
        remedy: { kind: 'repair' },
      });
      expect(fs.globSync('**/second', { cwd: made.main.scratch.root })).toEqual([]);

      await repairAndRetry(window);
      expect(fs.lstatSync(folder).isDirectory()).toBe(true);
      expect(fs.readdirSync(folder)).toContain('second');
    },
  );
});

test('a missing directory is made anew, with a note', async () => {
  const { window, folder } = await chat();
  fs.rmSync(folder, { recursive: true });
  await window.turn('!touch second');
  expect(fs.readdirSync(folder)).toEqual(['second']);
  expect(window.texts('notice')).toEqual([expect.stringContaining('was missing')]);
});

test('one confirmation of a restored root covers each directory that is otherwise sound', async () => {
  const first = await chat();
  const [sound, loose] = [await chat(first.main), await chat(first.main)];
  replace(first.root);
  fs.chmodSync(loose.folder, 0o777);
  await first.window.turn('!true');
  await repairAndRetry(first.window);

  for (const { window } of [sound, loose]) await window.turn('!true');
  const statuses = [first, sound, loose].map(({ window }) => window.session.status);
  expect(statuses).toEqual(['idle', 'idle', 'failed']);
});

test('a new chat refuses a directory that holds something, and leaves that there', async () => {
  const { main, root } = await chat();
  const { id } = header();
  const folder = path.join(root, `conversation-${sha256(id)}`);
  fs.mkdirSync(folder, { mode: 0o700 });
  fs.writeFileSync(path.join(folder, 'planted'), '');

  const result = await importRecords(main, header({ id: id.toUpperCase() }));
  expect(result.reason).toContain('already holds something');
  expect(fs.readdirSync(folder)).toEqual(['planted']);
  expect(main.parts.catalog.find(id)).toBeUndefined();
});

test('owners, devices, and file systems without inodes', () => {
  const stat = (fields) => ({
    isDirectory: () => true,
    uid: 7n,
    mode: 0o700n,
    dev: 1n,
    ino: 5n,
    ...fields,
  });
  const atLastBoot = { device: '99', inode: '5' };
  expect(faultOf(stat(), atLastBoot, 1n, 7)).toBeNull();
  expect(faultOf(stat(), atLastBoot, 1n, 8)).toBe('owner');
  expect(faultOf(stat({ dev: 99n }), atLastBoot, 1n, 7)).toBe('elsewhere');
  expect(faultOf(stat({ ino: 6n }), atLastBoot, 1n, 7)).toBe('replaced');
  expect(faultOf(stat({ ino: 0n }), atLastBoot, 1n, 7)).toBeNull();
  expect(faultOf(stat({ ino: 0n, dev: 2n }), atLastBoot, 1n, 7)).toBe('elsewhere');
});

test('the general way to create a session refuses a standalone one', () => {
  const { catalog } = new Main().parts;
  expect(() => catalog.createInProject('id', 'standalone', { title: 'x' })).toThrow(
    /own directory/,
  );
});

test('a project that has moved keeps its sessions, and can be located', async () => {
  const { main, window, scratch, agent } = await launch();
  await window.turn('one');
  const moved = path.join(scratch.root, 'moved');
  fs.renameSync(scratch.project, moved);
  await window.turn('two');
  const [failed] = window.operations('failed');
  expect(failed.failure.remedy).toEqual({ kind: 'locate' });

  main.desktop.chooseFolder = async () => moved;
  await window.request('locateProject', { workspaceId: window.session.workspaceId });
  await window.act(failed, 'retry', { profile: window.editor.content.profile });
  await window.quiet();
  expect(agent.prompts.map(({ cwd }) => cwd)).toEqual([scratch.project, moved]);
});

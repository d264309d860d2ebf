import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { launchBuiltin, toolsIn } from '../../testing/builtin';
import { until } from '../../testing/in-process';
import { launchInWorktree } from '../../testing/worktrees';

test('commands, an early start, @, attachments and links all mean the session’s own folder', async () => {
  const { main, window, agent, tree } = await launchInWorktree('touch old', {
    first: '!rm old; echo text > only-here.txt',
  });
  const [folder, file] = [tree(), tree('only-here.txt')];

  await window.turn('!pwd');
  expect(window.items.at(-1).output).toBe(`${folder}\n`);
  expect(await window.stores.drafting.findFiles(window.editor, '')).toEqual(['only-here.txt']);
  main.desktop.openWithoutRunning = vi.fn();
  const { workspaceId, sessionId } = window.editor.stored;
  await window.request('openInWorkspace', { workspaceId, sessionId, file: 'only-here.txt' });
  expect(main.desktop.openWithoutRunning).toHaveBeenCalledWith(file);

  window.type('Look');
  window.stores.attachments.addFiles(window.editor, [{ name: 'only-here.txt', path: file }]);
  await until(() => agent.seen('initialize').length > 0);
  await window.turn();
  expect(agent.seen('start')).toHaveLength(1);
  expect(agent.prompts[0].cwd).toBe(folder);
  expect(agent.prompts[0].prompt.at(-1)).toMatchObject({ uri: `file://${file}` });
});

test('a project that is renamed during a turn is not made again, and the turn fails', async () => {
  const { server, scratch, window } = await launchBuiltin();
  server.reply(() => fs.renameSync(scratch.project, `${scratch.project}-renamed`), {
    call: 'write',
    input: { path: 'src/new.ts', content: 'x' },
  });
  await window.turn('Write it');
  expect(fs.existsSync(scratch.project)).toBe(false);
  expect(server.requests).toHaveLength(1);
  expect(toolsIn(window)).toMatchObject([{ status: 'failed' }]);

  expect(window.items.slice(-2)).toMatchObject([
    { outcome: 'failed', text: expect.stringContaining(`${scratch.project} is missing`) },
    { type: 'changes', problem: expect.stringContaining(`${scratch.project} does not exist`) },
  ]);
});

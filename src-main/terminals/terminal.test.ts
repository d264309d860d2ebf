import { expect, test } from 'vitest';
import { PtyClient } from './pty-client';
import { Terminal } from './terminal';

test('a terminals’ process that cannot start is not started over and over', () => {
  const exits = [];
  const ptys = new PtyClient((_, onExit) => (exits.push(onExit), { send() {}, kill() {} }));
  const parts = { ptys, store: { textOf: () => '' }, log() {} };
  const stored = { id: 'tab', folderId: 'folder', kind: 'run', name: 'dev' };
  // A page connects again whenever the tab's generation changes.
  const terminal = new Terminal(parts, stored, () => terminal.attach({}));
  terminal.attach({});

  for (let crash = 0; crash < 10; crash++) exits[crash]?.();
  expect(exits).toHaveLength(2);
});

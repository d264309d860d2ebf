// Sessions in worktrees, through a window's stores, in Vitest.
import { expect, vi } from 'vitest';
import { defaultWorktreePlan } from '#contract/worktree';
import { commitAll, sh } from './folders';
import { identity } from './review';
import { launchIn } from './undo';

/**
 * A window on a repository that `committed` has filled and `then` has gone on with. Its draft is set to a new
 * worktree, and has sent `first` unless that is null.
 */
export async function launchInWorktree(
  committed: string,
  { then = '', first = 'Ripen the pears', plan = {}, setup = undefined, ...options } = {},
) {
  const launched = await launchIn(`${identity}\n${committed}\n${commitAll}\n${then}`, options);
  const { main, window, scratch } = launched;
  const { path } = main.parts.workspaces.get(window.editor.stored.workspaceId);
  if (setup) await main.parts.settings.change(['projects', path, 'setup'], setup);
  chooseWorktree(window, plan);
  if (first !== null) await window.turn(first);

  const tree = (name = '') => [window.session.worktree.path, name].filter(Boolean).join('/');
  return { ...launched, tree, inTree: (script) => sh(scratch, script, tree()) };
}

export function chooseWorktree(window, plan = {}) {
  window.editor.edit({ worksIn: { ...defaultWorktreePlan, ...plan } });
}

/** Another window, whose session has sent a message in a worktree of its own. */
export async function anotherWorktree({ main, editor }, first: string, plan = {}) {
  const { workspaceId } = editor.stored;
  const window = await main.window(main.parts.drafts.active({ workspaceId, sessionId: null }).id);
  chooseWorktree(window, plan);
  await window.turn(first);
  return window;
}

/** Returns the question, if there is one. */
export async function shelve(window, shelf, { agreed = [], sessionId = window.sessionId } = {}) {
  const request = { sessionIds: [sessionId], change: { shelf }, agreed };
  const reply = await window.request('changeSessions', request);
  expect(reply).toMatchObject({ ok: true });
  await window.wire.drained();
  return reply.value?.[0] ?? null;
}

/** Sends a message that is to fail, and returns it. */
export async function failed(window, text: string) {
  await window.turn(text);
  expect(window.operations('failed')).toHaveLength(1);
  return window.operations('failed')[0];
}

/** Takes the way on that a failed message offers. */
export async function repair(window, operation) {
  const { way } = operation.failure.remedy;
  expect(await window.stores.worktrees.repair(window.sessionId, way)).toBe(true);
  await retry(window, operation);
}

export async function retry(window, operation) {
  await window.act(operation, 'retry', { profile: window.editor.content.profile });
  await window.quiet();
}

export const branchesOf = (scratch) =>
  sh(scratch, 'git for-each-ref --format="%(refname:short)" refs/heads').trim().split('\n');

export const worktreesOf = (scratch) =>
  sh(scratch, 'git worktree list --porcelain')
    .match(/(?<=^worktree ).*/gm)
    .slice(1);

const writingGit = /^(update-ref|worktree|read-tree|branch|commit-tree|update-index|pack-objects)$/;

/**
 * From the so-manieth write to a repository or a folder on, the process does nothing more, as if it had been
 * killed. The result says whether that write has come.
 */
export function freezeAt({ parts }, step: number, counts = () => true): () => boolean {
  const host = parts.hosts.local;
  let count = 0;
  const gate = (owner, name, isWrite = () => true) => {
    const original = owner[name].bind(owner);
    vi.spyOn(owner, name).mockImplementation((...args) => {
      if (count >= step || (counts(name) && isWrite(...args) && ++count === step)) {
        return new Promise(() => undefined);
      }
      return original(...args);
    });
  };
  gate(host, 'spawn', ({ args }) => args.some((word) => writingGit.test(word)));
  for (const name of ['put', 'rename', 'removeTree', 'copyInto']) gate(host.disk, name);
  return () => count >= step;
}

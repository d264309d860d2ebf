// The Changes panel's requests, as a window makes them, in Vitest.
import { expect, vi } from 'vitest';
import { hunksOf, parseDiff, textOfHunk } from '#contract/diff';
import { versionOf } from '#contract/review';

export const identity = `git config --global user.name Tests
  git config --global user.email tests@holdfast.invalid
  git config --global init.defaultBranch main`;

/** A repository on `main`, pushed to a bare one beside it. */
export const pushAll = `git init -q && git add -A && git commit -qm Start
  git init -q --bare ../origin && git remote add origin "$PWD/../origin" && git push -qu origin main`;

export function reviewer(window) {
  const attempt = (name, payload = {}) =>
    window.request(name, { draftId: window.editor.id, ...payload });
  async function ask(name, payload = {}) {
    const reply = await attempt(name, payload);
    expect(reply).toMatchObject({ ok: true });
    return reply.value;
  }
  const scopeOf = (scope) => (typeof scope === 'string' ? { kind: scope } : scope);
  async function list(scope, more = {}) {
    const listing = await ask('listChanges', { scope: scopeOf(scope), connects: true, ...more });
    return { ...listing, files: JSON.parse(listing.files) };
  }
  const find = async (scope, path) => (await list(scope)).files.find((file) => file.path === path);
  const content = async (scope, path, more = {}) =>
    ask('readDiff', {
      file: await find(scope, path),
      isAsked: false,
      ignoresSpace: false,
      ...more,
    });

  async function tick(paths) {
    const { files } = await list('uncommitted');
    return paths.map((path) => ({
      path,
      version: versionOf(files.find((file) => file.path === path) ?? {}),
    }));
  }

  /** Runs a request that starts a git action, to that action's end. */
  async function run(name, payload = {}) {
    const reply = await attempt(name, {
      requestId: crypto.randomUUID(),
      branch: 'main',
      ...payload,
    });
    const { draftActions } = window.main.parts;
    await vi.waitUntil(() => !draftActions.isRunning(window.editor.stored.workspaceId), 20_000);
    await window.wire.drained();
    if (window.sessionId) await window.quiet();
    return reply;
  }

  return {
    attempt,
    ask,
    list,
    find,
    content,
    run,
    tick,
    commit: async (paths, message = 'Ripen', more = {}) =>
      run('commit', { files: await tick(paths), message, ...more }),
    summary: async (scope) =>
      (await list(scope)).files.map(
        ({ path, oldPath, added, removed, state }) =>
          `${oldPath ? `${oldPath} > ` : ''}${path} +${added} -${removed}${state ? ` ${state}` : ''}`,
      ),
    /** The changed lines, each with its number. */
    changedLines: async (scope, path, more = {}) =>
      parseDiff((await content(scope, path, more)).body).flatMap((line) =>
        line.sign === ' '
          ? []
          : `${line.sign}${line.sign === '-' ? line.old : line.new} ${line.text}`,
      ),
    /** Draws a file or one of its hunks now, and returns the press of its Revert button. */
    async draw(scope, path, hunk = undefined, ignoresSpace = false) {
      let drawn = { version: versionOf(await find(scope, path)) };
      if (hunk !== undefined) {
        const lines = parseDiff((await content(scope, path, { ignoresSpace })).body);
        const span = hunksOf(lines)[hunk];
        drawn = { hunk: textOfHunk(lines, span), line: lines[span.start].old, ignoresSpace };
      }
      return () => attempt('revertChange', { scope: scopeOf(scope), path, drawn });
    },
  };
}

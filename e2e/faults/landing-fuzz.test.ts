import { expect, test, vi } from 'vitest';
import { landingRequests } from '#contract/landing-requests';
import { versionOf } from '#contract/review';
import { sh } from '../../testing/folders';
import { launchLanding } from '../../testing/landing';
import { expectSound, fuzz } from './fuzz';
import { column, hammer } from './hammer';

/** Git can reach only folders. A remote that is a folder has no pull requests, so `gh` never runs. */
const onlyFolders = `git config --global protocol.allow never
  git config --global protocol.file.allow always`;

test(
  'the requests that land a branch answer whatever they are given, and lose no work',
  async () => {
    const { main, window, scratch, inTree, work, colleague, git } = await launchLanding({
      then: `${onlyFolders}; echo unfinished >> b; echo mine > notes.local`,
    });
    await work('sed -i 1s/.*/ours/ a');
    colleague('sed -i 1s/.*/theirs/ a');
    const colleaguesCommit = git('-C ../origin rev-parse main');
    const { id: draftId, stored } = window.editor;
    const branch = window.session.worktree.branch;

    const commits = () => [git('rev-parse main'), colleaguesCommit, '0'.repeat(40)];
    const paths = () => ['a', 'notes.local', ':(glob)*', '--all', '../colleague/a', '.git/config'];
    const known = {
      ...Object.fromEntries(['head', 'base', 'commit', 'lease'].map((key) => [key, commits])),
      ...Object.fromEntries(['path', 'paths', 'shown', 'overwritten'].map((key) => [key, paths])),
      draftId: column(main, 'SELECT id FROM drafts ORDER BY rowid'),
      workspaceId: () => [stored.workspaceId],
      requestId: () => [crypto.randomUUID()],
      branch: () => [branch, 'main', '--force', '+main:other'],
    };

    const actionsEnded = async () => {
      await vi.waitUntil(() => !main.parts.draftActions.isRunning(stored.workspaceId), 20_000);
      await window.wire.drained();
      await window.quiet();
    };

    /** Fills in what the worktree's page would have read first. */
    async function inStep(payload, name, ask) {
      await actionsEnded();
      if (name === 'commit') inTree('echo more >> made');
      const fetches = name === 'updateBranch';
      const standing = (await ask('readStanding', { draftId, fetches })).value;
      const shown = {
        draftId,
        requestId: crypto.randomUUID(),
        branch,
        head: standing.head,
        base: standing.base?.localCommit,
        commit: standing.incoming?.commit,
        token: standing.unfinished?.token,
      };
      if (name === 'commit') {
        const { files = [] } = (await ask('prepareCommit', { draftId })).value ?? {};
        shown.files = files.map((file) => ({ path: file.path, version: versionOf(file) }));
      }
      if (name === 'resolveUpdateConflicts') {
        const conflicts = (await ask('readUpdateConflicts', { draftId })).value ?? [];
        shown.resolutions = Object.fromEntries(conflicts.map(({ key }) => [key, 'theirs']));
      }
      return Object.fromEntries(
        Object.entries(payload).map(([field, value]) => [field, shown[field] ?? value]),
      );
    }

    const names = Object.keys(landingRequests);
    const succeeded = await hammer(main, { names, rounds: 20, known, inStep });
    expect([...succeeded]).toEqual(
      expect.arrayContaining(['commit', 'push', 'updateBranch', 'finishLanding', 'mergeBranch']),
    );

    await actionsEnded();
    await expectSound(await main.restart());
    expect(sh(scratch, 'cat b notes.local')).toBe('b\nunfinished\nmine\n');
    expect(git(`-C ../origin branch --contains ${colleaguesCommit} main`)).toBe('* main');
    expect(sh(scratch, 'git fsck --no-dangling 2>&1')).toBe('');
  },
  300_000 * fuzz.scale,
);

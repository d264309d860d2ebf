import { expect, test } from 'vitest';
import { fileRequests } from '#contract/file-requests';
import { versionOf } from '#contract/review';
import { reviewRequests } from '#contract/review-requests';
import { worktreeRequests } from '#contract/worktree-requests';
import { contentsOf, sh } from '../../testing/folders';
import type { Main } from '../../testing/in-process';
import { identity, pushAll } from '../../testing/review';
import { launchIn } from '../../testing/undo';
import { anotherWorktree } from '../../testing/worktrees';
import { expectSound } from './fuzz';
import { column, hammer } from './hammer';

const changing = [
  ...[
    'previewUndo',
    'applyUndo',
    'undoRewind',
    'readRewound',
    'resolveUnfinishedUndo',
    'measureCheckpoints',
  ],
  ...Object.keys({ ...reviewRequests, ...worktreeRequests }),
];

function knownValues(main: Main) {
  const { root } = main.scratch;
  const escapes = ['../outside/secret', `${root}/outside/secret`, 'link/secret', '.git/config'];
  const paths = () => ['one', 'two', 'made', ':(glob)*', '--all', ...escapes];
  const ledgers = column(main, 'SELECT id FROM change_sets ORDER BY number');
  return {
    ...Object.fromEntries(
      ['path', 'also', 'references', 'subfolders', 'shown', 'agreed'].map((key) => [key, paths]),
    ),
    sessionId: column(main, 'SELECT id FROM sessions ORDER BY number'),
    draftId: column(main, 'SELECT id FROM drafts ORDER BY rowid'),
    workspaceId: column(main, 'SELECT id FROM workspaces ORDER BY rowid'),
    worktreeId: column(main, 'SELECT id FROM worktrees ORDER BY number'),
    storeId: column(main, 'SELECT id FROM checkpoint_stores ORDER BY rowid'),
    turnId: ledgers,
    ledgerId: ledgers,
    phrase: () => ['1', 'class', '--files'],
    requestId: () => [crypto.randomUUID()],
    id: () => ['0', 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391'],
    branch: () => ['main', 'other', '--force', '+main:other'],
  };
}

/** Fills in what a page would have read first. */
async function inStep(payload, name, ask) {
  if (name === 'applyUndo') {
    const { files = [] } = (await ask('previewUndo', payload)).value ?? {};
    const keys = files.flatMap(({ conflicts = [] }) => conflicts.map(({ key }) => key));
    const resolutions = Object.fromEntries(keys.map((key) => [key, 'theirs']));
    return { ...payload, shown: files.map(({ path }) => path), skipped: [], resolutions };
  }
  if (name === 'saveFile') {
    const { view } = (await ask('openFile', payload)).value ?? {};
    return { ...payload, base: view?.text ?? '', splices: [[0, 0, '# saved\n']] };
  }
  if (!['readDiff', 'markViewed', 'findTurnOfLine', 'revertChange'].includes(name)) {
    return payload;
  }
  // Earlier rounds may have undone all that there was.
  if (name === 'revertChange') payload = { ...payload, scope: { kind: 'uncommitted' } };
  const scope = payload.scope ?? { kind: 'uncommitted' };
  const listing = (await ask('listChanges', { draftId: payload.draftId, scope })).value;
  const [file = {}] = JSON.parse(listing?.files ?? '[]');
  const [path, version] = [file.path, versionOf(file)];
  return { ...payload, file, path, drawn: { version } };
}

const groups = [
  {
    group: 'Changes and Undo',
    names: changing,
    succeeding: ['applyUndo', 'readDiff', 'revertChange', 'removeWorktree'],
  },
  { group: 'Files', names: Object.keys(fileRequests), succeeding: Object.keys(fileRequests) },
];

test.for(groups)(
  'the requests of $group answer whatever they are given, and keep to their folder',
  async ({ names, succeeding }) => {
    const { main, window, scratch } = await launchIn(`${identity}
    mkdir ../outside; echo classified > ../outside/secret; ln -s ../outside link
    seq 9 > one; seq 9 > two; ${pushAll}`);
    scratch.settings({ editor: 'true' });
    main.desktop.openWithoutRunning = main.desktop.openPath = async () => undefined;
    const work = (turn) => `!echo ${turn} | tee -a one two; touch made ${turn}a ${turn}b ${turn}c`;
    for (const turn of [1, 2, 3]) await window.turn(work(turn));
    await anotherWorktree(window, work(4));
    const outside = contentsOf(`${scratch.root}/outside`);

    const { route } = main;
    main.route = async (...request) => {
      if (request[1] === 'listChanges') sh(scratch, 'echo more >> one');
      const reply = await route(...request);
      expect(JSON.stringify(reply)).not.toContain('classified');
      return reply;
    };
    const succeeded = await hammer(main, { names, rounds: 40, known: knownValues(main), inStep });
    expect([...succeeded]).toEqual(expect.arrayContaining(succeeding));

    await expectSound(await main.restart());
    expect(contentsOf(`${scratch.root}/outside`)).toEqual(outside);
    expect(sh(scratch, 'git fsck --no-dangling 2>&1')).toBe('');
  },
);

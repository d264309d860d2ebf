import { expect, onTestFinished, test } from 'vitest';
import { asideRequests } from '#contract/aside-requests';
import { checkRequests } from '#contract/check-requests';
import { previewRequests } from '#contract/preview-requests';
import { terminalRequests } from '#contract/terminal-requests';
import { checker, launchChecked } from '../../testing/checks';
import { contentsOf, sh } from '../../testing/folders';
import { ModelServer } from '../../testing/model-server';
import { expectSound } from './fuzz';
import { column, hammer } from './hammer';
import { takeBrowserOffline } from './offline-browser';

const oddAddresses = [
  ...[
    '3000',
    ':0',
    '/cart?token=1',
    '//pears.invalid',
    'pears.invalid:99999',
    'http://[',
    'http://',
  ],
  ...[
    'file:///absent',
    'javascript:0',
    ' jAvAsCrIpT:0',
    'data:,',
    'view-source:http://pears.invalid',
  ],
  ...[
    'blob:http://pears.invalid/1',
    'holdfast://app/',
    'https://a:b@pears.invalid/#c',
    'about:blank',
  ],
];

/** A terminal runs only a harmless line. */
const confined = (payload) =>
  typeof payload?.line === 'string' ? { ...payload, line: 'true' } : payload;

const groups = [
  {
    group: 'terminals',
    requests: terminalRequests,
    succeeding: ['openShell', 'startRunCommand', 'closeTerminal'],
  },
  {
    group: 'checks',
    requests: checkRequests,
    succeeding: ['runCheck', 'writeFixMessage', 'startBisect'],
  },
  {
    group: 'previews',
    requests: previewRequests,
    succeeding: ['goToAddress', 'goToPort', 'collectFromPreview'],
  },
  { group: 'questions aside', requests: asideRequests, succeeding: ['askAside'] },
];

test.for(groups)(
  'the requests of $group answer whatever they are given, and leave nothing behind',
  async ({ requests, succeeding }) => {
    const server = await ModelServer.start();
    onTestFinished(() => server.stop());
    server.otherwise = () => [{ text: 'Yes.' }];
    const { main, window, scratch } = await launchChecked({ run: { dev: 'exec sleep 600' } });
    await main.parts.settings.change(['providers'], server.settings().providers);
    const loaded = takeBrowserOffline(main);
    await window.turn('!echo broken > a');
    await checker(window).run();
    const before = [contentsOf(scratch.project), sh(scratch, 'git worktree list; git branch')];

    const draftId = window.editor.id;
    const known = {
      draftId: column(main, 'SELECT id FROM drafts ORDER BY rowid'),
      sessionId: () => [window.sessionId],
      operationId: column(main, 'SELECT id FROM operations ORDER BY rowid'),
      resultId: column(main, 'SELECT id FROM check_results ORDER BY number'),
      terminalId: () => [
        'first',
        'second',
        ...column(main, 'SELECT id FROM terminals ORDER BY rowid')(),
      ],
      asideId: () => ['first', 'second'],
      agent: () => ['builtin', 'scripted'],
      name: () => ['dev'],
      address: () => oddAddresses,
    };
    const profile = { ...window.editor.content.profile, agent: 'builtin' };
    async function inStep(payload, name, ask) {
      if (name === 'collectFromPreview') {
        await ask('openPreview', { draftId });
        await ask('goToAddress', { draftId, address: 'pears.invalid' });
        await new Promise(setImmediate);
      }
      return {
        ...payload,
        ...(payload.draftId !== undefined && { draftId }),
        ...(payload.profile && { profile }),
      };
    }
    const names = Object.keys(requests);
    const succeeded = await hammer(main, { names, rounds: 20, known, inStep, confined });
    expect([...succeeded]).toEqual(expect.arrayContaining(succeeding));
    expect(loaded.filter((address) => !/^https?:\/\//.test(address))).toEqual([]);

    await main.close();
    await expect.poll(() => scratch.processes(), { message: 'No process is left' }).toEqual([]);
    expect([contentsOf(scratch.project), sh(scratch, 'git worktree list; git branch')]).toEqual(
      before,
    );
    await expectSound(await main.restart());
  },
);

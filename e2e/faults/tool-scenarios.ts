import fs from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { checker } from '../../testing/checks';
import { openFile } from '../../testing/files';
import { commitAll, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { serve } from '../../testing/page-server';
import { reviewer } from '../../testing/review';
import { openShell } from '../../testing/terminals';
import { acknowledged } from './promises';

/** The editor, checks, terminals, previews and timed messages. Each returns what else has to hold after a cut. */
export const toolScenarios = {
  async 'editing and saving a file'({ window, scratch, begin }) {
    sh(scratch, `seq 9 > list; ${commitAll}`);
    await window.turn('FIRST');
    const { file, replace, stored } = await openFile(window, 'list');
    const read = () => fs.readFileSync(`${scratch.project}/list`, 'utf8');
    begin();
    for (const [old, word] of [
      ['2', 'pear'],
      ['4', 'plum'],
    ]) {
      replace(old, word);
      await stored();
    }
    sh(scratch, 'sed -i s/9/theirs/ list');
    await file.save();
    await stored();
    expect(read()).toBe('1\npear\n3\nplum\n5\n6\n7\n8\ntheirs\n');

    return async (main, cut) => {
      const again = await openFile(await main.window(null), 'list');
      await again.file.save();
      await again.stored();
      const kept = acknowledged(cut, 'keepFileEdit').flatMap(({ payload }) => payload.splices);
      for (const [, , word] of kept) expect(read(), 'Kept: an unsaved edit').toContain(word);
      expect(read()).toMatch(/^1\n(2|pear)\n3\n(4|plum)\n5\n6\n7\n8\n(9|theirs)\n$/);
      expect(main.rows('SELECT id FROM file_edits')).toEqual([]);
    };
  },

  async 'a check that passes and then fails'({ main, window, scratch, begin }) {
    sh(scratch, `echo fine > state; ${commitAll}`);
    await main.parts.settings.change(['projects', scratch.project, 'check'], 'grep -q fine state');
    await window.turn('FIRST');
    begin();
    expect((await checker(window).run()).status).toBe('passed');
    sh(scratch, 'echo broken > state');
    expect((await checker(window).run()).status).toBe('failed');

    return async (again) => {
      const other = await again.window(null);
      const verdict = sh(scratch, 'cat state') === 'fine\n' ? 'passed' : 'failed';
      const allowed = ['unchecked', 'changed', verdict];
      expect(allowed, 'Back: a result is about these files').toContain(
        await checker(other).status(),
      );
      expect(allowed, 'Back: no check runs').toContain(
        again.parts.catalog.get(other.sessionId).check ?? 'unchecked',
      );
    };
  },

  async 'terminals and a preview'({ window, begin }) {
    const pages = await serve({ '/pears': 'Pears' });
    onTestFinished(() => pages[Symbol.dispose]());
    const address = `http://127.0.0.1:${pages.port}/pears`;
    const { ask } = reviewer(window);
    begin();
    const [first] = [await openShell(window), await openShell(window)];
    await ask('goToAddress', { address });
    await window.request('closeTerminal', { terminalId: first.id, isAgreed: true });

    return (main, cut) => {
      const idsIn = (requests) => requests.map(({ payload }) => payload.terminalId);
      const closing = idsIn(cut.seen('asked').filter(({ name }) => name === 'closeTerminal'));
      const tabs = main.rows('SELECT id FROM terminals').map(({ id }) => id);
      const open = idsIn(acknowledged(cut, 'openShell')).filter((id) => !closing.includes(id));
      expect(tabs, 'Back: the terminals').toEqual(expect.arrayContaining(open));
      for (const id of idsIn(acknowledged(cut, 'closeTerminal'))) expect(tabs).not.toContain(id);
      if (acknowledged(cut, 'goToAddress').length === 0) return;
      expect(main.rows('SELECT address FROM previews'), 'Back: the preview').toEqual([{ address }]);
    };
  },

  async 'a timed message'({ window, agent, begin }) {
    await window.turn('FIRST');
    const notBefore = Date.now() + 3_600_000;
    const setClock = (now) => vi.useFakeTimers({ toFake: ['Date'], now, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    begin();
    await window.send('TIMED', { notBefore });
    setClock(notBefore);
    await until(() => agent.texts.includes('TIMED'));
    await window.quiet();
    vi.useRealTimers();

    return async (main) => {
      const [held] = main.parts.operations.inPhases(['held']);
      if (!held) return;
      const other = await main.window(null);
      await other.act(held, 'continue');
      expect(main.parts.operations.get(held.id), 'Once: not before its time').toMatchObject({
        phase: 'queued',
        notBefore,
      });
      setClock(notBefore);
      main.parts.dispatcher.advance(held.sessionId);
      await other.quiet();
      vi.useRealTimers();
    };
  },
};

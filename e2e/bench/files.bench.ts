import { expect, measure, warmUp } from './support/bench';
import { againstFloor, interleave, median, p95, report } from './support/figures';
import { idleKeysToFrames, keysToFrames, paces } from './support/key-to-frame';
import type { RunningApp } from './support/running-app';
import { fileName, largeWorkspace } from './support/seeds';

const frameMs = 1000 / 60;
const query = '[role="dialog"] [role="combobox"]';
const currentList = '[role="dialog"] [role="listbox"][aria-busy="false"]';
const editor = '[aria-label="File editor"]';

/** From a key to the first frame that shows the list for the query as that key leaves it. */
function keyToList(app: RunningApp, key: string, typed: string) {
  return app.watch(
    async ({ next, frameWhen, textOf }, [field, list, wanted]) => {
      const pressedAt = await next('keydown');
      return (await frameWhen(() => textOf(field) === wanted && textOf(list))) - pressedAt;
    },
    [query, currentList, typed],
    () => app.press(key),
  );
}

measure('open file', async ({ ours }) => {
  ours.project = await largeWorkspace();
  const name = fileName(70_007).replace('.ts', '');
  // A file's name, and scattered letters that every path contains.
  const queries = [name, 'pkgsrcprt'];
  const firstLists: number[] = [];
  const { holdfast: keys } = await interleave([ours], 3, () =>
    ours.visit(async (app) => {
      await app.clickOn(ours.composer);
      await app.settle();
      firstLists.push(await keyToList(app, 'ctrl+p', ''));
      const times: number[] = [];
      for (const text of queries) {
        for (let length = 1; length <= text.length; length++) {
          const key = text[length - 1].replace('-', 'minus');
          times.push(await keyToList(app, key, text.slice(0, length)));
        }
        if (text === name) {
          expect(await app.textOf(`${currentList} [role="option"]`)).toContain(name);
        }
        for (let length = text.length - 1; length >= 0; length--) {
          times.push(await keyToList(app, 'BackSpace', text.slice(0, length)));
        }
      }
      return times;
    }),
  );
  report({
    measure: 'Key to its new list in Open file, p95, among 100,000 files',
    unit: 'ms',
    holdfast: p95(keys),
    reference: { name: 'two frames', value: 2 * frameMs },
    target: { ratio: 1 },
    beside: { median: median(keys), 'the first list': median(firstLists) },
  });
});

measure('editor', async ({ ours, floor }) => {
  const lines = Array.from({ length: 20_000 }, (_, at) =>
    at === 9999 ? '' : `export const value${at} = weigh('pear', ${at}); // in grams`,
  );
  await warmUp([ours, floor]);
  let visits = 0;
  const inEditor = (pace: number) => {
    // An unsaved edit would return at the next launch, so each launch gets a new file.
    const name = `long${++visits}.ts`;
    ours.scratch.write(`orchard/${name}`, lines.join('\n'));
    return ours.visit(async (app) => {
      // The panel returns just after the launch, and moves the Composer from under a click.
      await app.settle();
      await ours.tryComposer(app);
      await keyToList(app, 'ctrl+p', '');
      await app.type(`${name}:10000\n`);
      await app.shows(`${editor}:focus`, 'value10000');
      await app.shows(`${editor} .cm-line span`);
      await app.settle();
      return keysToFrames(app, { composer: editor }, pace);
    });
  };
  for (const [name, pace] of [
    ['Key to frame in the editor, p95, in a file of 20,000 lines', paces.held],
    ['The same, at half the pace', paces.typed],
  ] as const) {
    const times = await interleave([ours, floor], 2, (contender) =>
      contender === ours ? inEditor(pace) : idleKeysToFrames(contender, pace),
    );
    report({ measure: name, unit: 'ms', target: { ratio: 1.3 }, ...againstFloor(times, p95) });
  }
});

measure('no CodeMirror', async ({ ours }) => {
  ours.scratch.write('orchard/pear.ts', 'export const isRipe = true;\n');
  await ours.visit(async (app) => {
    await ours.tryComposer(app);
    await app.settle();
    // Enabling the debugger makes it announce every script that the page has loaded.
    const scriptsOfCodeMirror = () =>
      app.inMain(async ({ BrowserWindow }) => {
        const tools = BrowserWindow.getAllWindows()[0].webContents.debugger;
        const scripts: { scriptId: string; url: string }[] = [];
        tools.on('message', (_, event, script) => {
          if (event === 'Debugger.scriptParsed' && script.url.endsWith('.js')) scripts.push(script);
        });
        tools.attach();
        await tools.sendCommand('Debugger.enable');
        const found: string[] = [];
        for (const { scriptId, url } of scripts) {
          const { scriptSource } = await tools.sendCommand('Debugger.getScriptSource', {
            scriptId,
          });
          // These strings are in CodeMirror's view and state, and in Lezer's trees.
          if (/cm-scroller|Invalid change range|a deserialize function/.test(scriptSource)) {
            found.push(url);
          }
        }
        tools.detach();
        return found;
      });
    expect(await scriptsOfCodeMirror()).toEqual([]);

    // This shows that the check can see CodeMirror.
    await keyToList(app, 'ctrl+p', '');
    await app.type('pear\n');
    await app.shows(editor, 'isRipe');
    expect(await scriptsOfCodeMirror()).not.toEqual([]);
  });
});

import { expect, test } from './support/app';
import { awkwardReply } from './support/awkward-reply';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const call = (toolCallId, kind, more = {}) => ({
  update: {
    sessionUpdate: 'tool_call',
    toolCallId,
    kind,
    title: `Call ${toolCallId}`,
    status: 'completed',
    ...more,
  },
});

test('a reply says what was written, stays inert and fetches nothing', async ({
  holdfast,
  agent,
}) => {
  agent.on('go', { say: awkwardReply });
  const app = await holdfast.openProject();
  const asked = [];
  app.page.on('request', (request) => asked.push(request.url()));
  await app.send('go');
  const reply = app.transcript.locator('.prose');

  await expect(reply.getByRole('img', { name: /^A diagram/ })).toHaveJSProperty('complete', true);
  expect(
    await reply.getByRole('img', { name: /^A diagram/ }).evaluate((image) => image.naturalWidth),
  ).toBeGreaterThan(0);
  await expect(reply.locator('math annotation')).toHaveText([
    'd_1 + d_2',
    'r = a*b*c \\\\ P = \\{30\\}',
  ]);
  const text = await reply.innerText();
  for (const part of [
    'in 3~5 days, or 20~30 when cold',
    'Picked: 12\nRipe: 9',
    'A box is $4, and ten are $35.',
    'Unless it froze.',
    'pear\nquince',
    'Map<string, Set<Pear>>',
    '<script>alert(1)</script>',
  ]) {
    expect(text).toContain(part);
  }
  await expect(reply.locator('strong')).toHaveText('注意：');
  await expect(reply.getByRole('link', { name: /127/ })).toHaveAttribute(
    'href',
    'http://127.0.0.1:9/pears',
  );
  await expect(reply.locator('.alert')).toHaveText('Tip Keep them cool.');
  const gapAtRight = await reply.getByText('האגס בשל.').evaluate((paragraph) => {
    const range = new Range();
    range.selectNodeContents(paragraph);
    return paragraph.getBoundingClientRect().right - range.getBoundingClientRect().right;
  });
  expect(gapAtRight).toBeLessThan(1);
  expect(asked.filter((url) => !/^(holdfast|data):/.test(url))).toEqual([]);
});

test('replies that are hard to parse are shown whole', async ({ holdfast, agent }) => {
  const links =
    times(600, (at) => `[pear ${at}][p${at}] `) +
    '\n\n' +
    times(600, (at) => `[p${at}]: https://example.invalid/${at}\n`);
  const table = `| n | kind |\n|---|---|\n${times(1200, (at) => `| ${at} | pear |\n`)}`;
  const marks =
    times(3, () => `${'_a *b '.repeat(4800)}\n\n`) + '>'.repeat(5000) + ' deep\n\nThe end.';
  agent.on('go', { say: [links, table, marks].join('\n\n') });
  const app = await holdfast.openProject();
  await app.send('go');
  await expect(app.transcript.getByText('The end.')).toBeInViewport();
  await expect(app.transcript.locator('tbody tr')).toHaveCount(1200);
  await expect.poll(() => app.transcript.locator('a[href^=https]').count()).toBeGreaterThan(590);
});

test('routine work folds, and a failure, the plan and a running command stay in view', async ({
  holdfast,
  agent,
}) => {
  const entries = [
    { content: 'Look', status: 'completed', priority: 'high' },
    { content: 'Mend the rule', status: 'in_progress', priority: 'high' },
  ];
  const output = (text) => ({ content: [{ type: 'content', content: { type: 'text', text } }] });
  agent.on(
    'go',
    {
      update: {
        sessionUpdate: 'usage_update',
        used: 1,
        size: 9,
        cost: { amount: 0.5, currency: 'USD' },
      },
    },
    { update: { sessionUpdate: 'plan', entries } },
    ...['a', 'b', 'c'].map((name) =>
      call(name, 'read', { locations: [{ path: name }], ...output(`a medlar in ${name}`) }),
    ),
    call('d', 'search', { rawInput: { pattern: '"ripe"', limit: 3 } }),
    call('e', 'edit', {
      title: 'Editing files',
      content: [{ type: 'diff', path: 'rule.ts', newText: '1' }],
    }),
    call('f', 'execute', { status: 'failed' }),
    call('g', 'execute', {
      status: 'in_progress',
      ...output('1\n2\n3\n4\n\x1b[32m10%\r100%\x1b[0m'),
    }),
    { update: { sessionUpdate: 'usage_update', used: 2, size: 9 } },
    { gate: 'end' },
    { update: { sessionUpdate: 'tool_call_update', toolCallId: 'g', status: 'completed' } },
    { say: 'Mended.' },
  );
  const app = await holdfast.openProject();
  await app.send('go');
  await expect(app.button('Read 3 files, searched once')).toBeVisible();
  await expect(app.button(/^Edit rule.ts/)).toBeVisible();
  await expect(app.button(/^Call g \d+s/)).toBeVisible();
  await expect(app.transcript.locator('pre')).toHaveText('2\n3\n4\n100%');
  await expect(app.button('Mend the rule 1 of 2 done')).toBeVisible();
  await expect(app.transcript).toContainText(/Working for \d+s/);
  await expect(app.sent('go').locator('time')).toHaveAttribute('data-text', /\d:\d\d/);

  agent.open('end');
  await expect(
    app.button(/^Worked for \d+s · read 3 files, searched once, edited 1 file, ran 2 commands$/),
  ).toBeVisible();
  await expect(app.transcript.getByRole('button', { name: /^(Call|Edit) / })).toHaveText([
    /^Call f.*failed/,
  ]);
  await expect(app.page.getByRole('main')).toContainText('0.50 USD');
  await app.page.keyboard.press('Control+F');
  await app.field('Find in this session').fill('medlar in b');
  await expect(app.transcript.getByText('a medlar in b')).toBeInViewport();
  await app.button(/^Call d/).click();
  await expect(app.transcript.locator('dt, dd')).toHaveText(['pattern', '"ripe"', 'limit', '3']);
});

test('a reader who scrolls up during a fast stream stays there', async ({ holdfast, agent }) => {
  agent.on('go', { say: 'Pears.\n\n'.repeat(150) }, { stream: 'More pears.\n\n', everyMs: 5 });
  const app = await holdfast.openProject();
  await app.send('go');
  await expect(app.transcript).toContainText('More pears.');
  const below = () =>
    app.transcript.evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight);
  for (const scrollUp of [
    () => app.transcript.press('PageUp'),
    () => app.transcript.hover().then(() => app.page.mouse.wheel(0, -100)),
  ].flatMap((way) => [way, way, way])) {
    await scrollUp();
    await expect.poll(below).toBeGreaterThan(2500);
    await app.button('Go to the end').click();
    await expect(app.button('Go to the end')).toBeHidden();
  }
});

test('one notch of a real wheel leaves a fast stream, wherever it falls between two frames', async ({
  holdfast,
  agent,
  display,
}) => {
  agent.on('go', { say: 'Pears.\n\n'.repeat(150) }, { stream: 'More pears.\n\n', everyMs: 5 });
  const app = await holdfast.openProject();
  await app.send('go');
  await expect(app.transcript).toContainText('More pears.');
  const middle = await app.transcript.evaluate((log) => {
    const { x, y, width, height } = log.getBoundingClientRect();
    return [screenX + x + width / 2, screenY + y + height / 2].map(Math.round);
  });
  await display.xdotool('mousemove', ...middle);

  for (let notch = 0; notch < 20; notch++) {
    // Resolves with how far the view has moved since the wheel turned, once the stream has gone on.
    const watch = await app.transcript.evaluateHandle((log) => ({
      moved: new Promise((resolve) => {
        const onWheel = () => {
          const { scrollTop, scrollHeight } = log;
          const look = () =>
            log.scrollHeight > scrollHeight + 700
              ? resolve(log.scrollTop - scrollTop)
              : requestAnimationFrame(look);
          look();
        };
        log.addEventListener('wheel', onWheel, { once: true, passive: true });
      }),
    }));
    await display.xdotool('click', 4);
    expect(await watch.evaluate(({ moved }) => moved), `notch ${notch}`).toBeLessThanOrEqual(0);
    await app.button('Go to the end').dispatchEvent('click');
    await expect(app.button('Go to the end')).toBeHidden();
  }
});

test('sessions that need the user are counted and reached, and the window goes back and forth', async ({
  holdfast,
  agent,
  scratch,
}) => {
  agent.on('asks', { gate: 'ask' }, { permission: {} });
  const app = await holdfast.open();
  const { keyboard } = app.page;
  const title = app.page.getByRole('heading', { level: 1 });
  await app.button('Open project').click();
  await app.field('Or type its path').fill('nowhere');
  await keyboard.press('Enter');
  await expect(app.dialog).toContainText('whole path');
  await app.field('Or type its path').fill(`"${scratch.project}"`);
  await keyboard.press('Enter');
  await expect(app.page.getByText('What should happen in orchard?')).toBeVisible();
  await expect(app.button('Enter an API key')).toBeHidden();

  for (const text of ['asks', 'one', '!seq 3 > a']) {
    await app.send(text);
    await expect(title).toHaveText(text);
    if (text !== 'asks') await expect(app.status).toHaveText('Idle');
    await keyboard.press('Control+N');
    await expect(title).toHaveText('Draft');
  }
  await expect(app.sidebar).toContainText(/now\+3−0.*Scripted · now/);
  agent.open('ask');
  await expect(app.page).toHaveTitle('(1) Draft — Holdfast');
  await app.button('orchard').click();
  await expect(app.sessions).toHaveText(['asks']);
  await keyboard.press('Control+K');
  await expect(app.page.getByRole('option').first()).toContainText('asksWaiting for you');
  await keyboard.press('Escape');

  for (const [key, shown] of [
    ['Control+J', 'asks'],
    ['Alt+ArrowLeft', 'Draft'],
    ['Control+[', '!seq 3 > a'],
    ['Control+]', 'Draft'],
    ['Control+Tab', '!seq 3 > a'],
    ['Control+Tab', 'Draft'],
  ]) {
    await keyboard.press(key);
    await expect(title).toHaveText(shown);
  }
  // A search that is over does not take the focus when the sidebar returns.
  await keyboard.press('Control+Shift+F');
  await expect(app.page.getByRole('searchbox')).toBeFocused();
  await app.message.click();
  for (const visible of [false, true, false]) {
    await keyboard.press('Control+B');
    await expect(app.sidebar).toBeVisible({ visible });
    await expect(app.message).toBeFocused();
  }
  await app.page.reload();
  await app.button('Show the sidebar').click();
  await expect(app.button('orchard')).toHaveAttribute('aria-expanded', 'false');

  // As a German layout and a French one give Ctrl+/.
  for (const code of ['Digit7', 'Period']) {
    await app.message.dispatchEvent('keydown', { key: '/', code, ctrlKey: true, shiftKey: true });
    await expect(app.dialog).toHaveAccessibleName('Keyboard shortcuts');
    await keyboard.press('Escape');
    await expect(app.dialog).toBeHidden();
  }
});

test('a message that is sent with no agent keeps the ways to get one in view', async ({
  holdfast,
  scratch,
}) => {
  scratch.write('data/settings.json', '{}');
  const app = await holdfast.open();
  await app.send('hello');
  await expect(app.transcript).toContainText('hello');
  await expect(app.button('Use a local model')).toBeInViewport();
});

test('a server that is left running has a link to its port', async ({ holdfast }) => {
  const app = await holdfast.openProject();
  const serve = `require("net").createServer().listen(0, "127.0.0.1", function () { fs.writeFileSync("port", "" + this.address().port) })`;
  await app.send(
    `!'${process.execPath}' -e '${serve}' & until [ -s port ]; do sleep 0.1; done; echo "port $(cat port)."`,
  );
  const [, port] = /port (\d+)\./.exec(await app.transcript.getByText(/port \d+\./).textContent());
  await expect(app.page.getByRole('link', { name: `localhost:${port}` })).toHaveAttribute(
    'href',
    `http://localhost:${port}`,
  );
  await expect(app.sidebar).toContainText(`:${port}`);
  await app.button('Stop process').click();
  await expect(app.sidebar).not.toContainText(`:${port}`);
});

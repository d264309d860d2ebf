import fs from 'node:fs';
import path from 'node:path';
import { serve } from '../testing/page-server';
import { freePort } from '../testing/ssh-server';
import { expect, test } from './support/app';
import { PreviewTab } from './support/preview';

const shop = `<title>Shop</title><body style="background:#00c000;margin:0;height:100vh">
  <main id="cart"><form class="login md:flex" style="margin:40px;padding:40px;background:#fff">
    <input name="user" value="ada-typed"><input type="password" value="hunter2">
    <textarea>private note</textarea><div contenteditable><b>private draft</b></div>
  </form>
  <ul><li>Pear</li><li><button class="buy" style="color:#c00" onclick="document.title='Bought'">Buy</button></li></ul>
  <a href="/next">Next</a></main>
  <script>console.error('Out of pears'); fetch('/missing?token=abc123')</script>`;

test('a page is awaited, picked from and never covers a menu, and the attachments outlive a crash', async ({
  holdfast,
  display,
  agent,
}, testInfo) => {
  const port = await freePort();
  const app = await holdfast.openProject();
  const tab = new PreviewTab(app, display);

  await tab.open(`${port}/?session=abc123`);
  await expect(tab.region).toContainText(`Waiting for localhost:${port}`);
  using server = await serve({ '/': shop, '/next': '<title>Next</title>' }, { port, host: '::1' });
  const page = await tab.page('Shop');

  await test.step('two elements, the errors and a screenshot are attached', async () => {
    await app.button('Tablet width').click();
    await expect.poll(() => page.evaluate(() => innerWidth)).toBe(820);
    await tab.pick(page.locator('.buy'));
    await expect(page).toHaveTitle('Shop');
    await display.xdotool('type', 'Fix');
    await expect(app.message).toHaveValue('Fix');
    await app.button('Phone width').click();
    await expect.poll(() => page.evaluate(() => innerWidth)).toBe(390);
    await page.locator('form').evaluate((form) => (form.style.paddingTop = '300px'));
    await tab.pick(page.locator('form'));
    await expect(app.button('Attach errors')).toHaveText('2 errors');
    await app.button('Attach errors').click();
    await app.button('Attach screenshot').click();
    await expect(app.attachments).toHaveCount(6);
    await expect(app.attachments.locator('img')).toHaveCount(3);
    await app.button('Full width').click();
    await display.capture(testInfo.outputPath('picked.png'));
  });

  await test.step('a reload leaves the caret in the Composer', async () => {
    await app.message.focus();
    await Promise.all([page.waitForEvent('load'), page.evaluate(() => location.reload())]);
    await display.xdotool('type', ' these');
    await expect(app.message).toHaveValue('Fix these');
  });

  await test.step('the palette opens from the page, in front of it', async () => {
    await app.button('Fill the window').click();
    await expect.poll(() => page.evaluate(() => innerWidth)).toBeGreaterThan(1200);
    const [view] = await tab.views();
    const middle = [Math.round(view.x + view.width / 2), view.y + 15];
    const colour = (name) => () => display.capture(testInfo.outputPath(name), middle);
    await expect.poll(colour('page.png')).toBe('#00c000');
    await tab.click(page.locator('textarea'));
    await display.xdotool('key', 'ctrl+k');
    await expect(app.dialog).toBeVisible();
    await expect(app.page.getByAltText('The page, as it last looked')).toBeVisible();
    await expect.poll(colour('palette.png')).toMatch(/^#[ef].[ef].[ef].$/);
    await display.xdotool('key', 'Escape');
    await expect.poll(colour('page.png')).toBe('#00c000');
    await app.button('Show the conversation').click();

    await app.button('Actions').click();
    await expect.poll(() => tab.views()).toEqual([]);
    await app.page.keyboard.press('Escape');
  });

  await test.step('history', async () => {
    await tab.click(page.getByRole('link'));
    await expect(tab.address).toHaveValue(`localhost:${port}/next`);
    await expect(app.button('Attach errors')).toBeDisabled();
    await app.button('Back').click();
    await expect(page).toHaveTitle('Shop');
    await app.button('Forward').click();
    await expect(tab.address).toHaveValue(`localhost:${port}/next`);
  });

  await app.kill();
  const again = await holdfast.open();
  await new PreviewTab(again, display).page('Next');
  await again.message.press('Enter');
  await expect(again.transcript).toContainText('echo: Fix these');

  const sent = JSON.stringify(agent.prompts);
  expect(sent).toContain('main#cart > ul > li:nth-of-type(2) > button.buy');
  expect(sent).toContain('color: rgb(204, 0, 0);');
  expect(sent).toContain('<textarea></textarea>');
  expect(sent).toContain('Out of pears');
  expect(sent).toContain(`Failed request at http://localhost:${server.port}/missing`);
  expect(sent).not.toMatch(/abc123|hunter2|ada-typed|private/);
});

test('a page gets no permission, popup, download, bridge, app scheme or file', async ({
  holdfast,
  display,
  scratch,
}) => {
  const secret = `file://${scratch.write('secret.txt', 'secret')}`;
  const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();
  using server = await serve({
    '/': '<title>Prober</title><button>Here</button>',
    '/file': (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=loot' }).end('loot'),
    '/to-app': redirect('holdfast://app/index.html'),
  });
  const app = await holdfast.openProject();
  await app.inMain(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const tab = new PreviewTab(app, display);
  await tab.open(`localhost:${server.port}`);
  const page = await tab.page('Prober');
  await tab.click(page.getByRole('button'));

  const got = await page.evaluate(async (file) => {
    const loads = (tag, src) =>
      new Promise((onload, onerror) =>
        document.body.append(Object.assign(document.createElement(tag), { src, onload, onerror })),
      );
    const granted = (state) => state === 'granted' || Promise.reject();
    const attempts = {
      ownServer: () => fetch('/'),
      bridge: () => window.holdfast.start,
      node: () => (window.require ?? window.process).name,
      popup: () => window.open('/').location,
      dialog: () => confirm('Sure?') || Promise.reject(),
      notifications: () => Notification.requestPermission().then(granted),
      location: () =>
        navigator.permissions.query({ name: 'geolocation' }).then(({ state }) => granted(state)),
      camera: () =>
        navigator.permissions.query({ name: 'camera' }).then(({ state }) => granted(state)),
      print: () => String(window.print).includes('native') || Promise.reject(),
      screen: () => navigator.mediaDevices.getDisplayMedia(),
      readClipboard: () => navigator.clipboard.readText(),
      writeClipboard: () => navigator.clipboard.writeText('x'),
      midi: () => navigator.requestMIDIAccess(),
      fetchApp: () => fetch('holdfast://app/index.html', { mode: 'no-cors' }),
      scriptOfApp: () => loads('script', 'holdfast://app/index.html'),
      fetchFile: () => fetch(file, { mode: 'no-cors' }),
      scriptOfFile: () => loads('script', file),
    };
    const worked = [];
    for (const [name, attempt] of Object.entries(attempts)) {
      await (async () => attempt())().then(
        () => worked.push(name),
        () => undefined,
      );
    }
    return worked;
  }, secret);
  expect(got).toEqual(['ownServer']);

  const attempt = async (script: string, notice: string) => {
    await page.evaluate('window.open("/")');
    await expect(tab.region).toContainText('tried to open a window');
    await page.evaluate(script);
    await expect(tab.region).toContainText(`tried to ${notice}`);
  };
  const foreign = 'open an address that is not http';
  await attempt('alert("Hello")', 'show a dialog');
  await attempt('location = "/file"', 'download a file');
  await attempt('location = "holdfast://app/index.html"', foreign);
  await attempt('location = "/to-app"', foreign);
  await attempt('location = "mailto:someone@example.com"', foreign);
  await attempt('document.body.innerHTML = `<iframe src="holdfast://app/index.html">`', foreign);
  await page.evaluate((file) => (location = file), secret);
  await expect(app.button('Attach errors')).toBeEnabled();
  expect(await page.evaluate('location.href')).toBe(`http://localhost:${server.port}/`);

  await tab.goTo(secret);
  await expect(app.page.getByRole('region', { name: 'Notices' })).toContainText(
    'only http and https',
  );
  expect(await app.inMain(() => globalThis.opened)).toEqual([]);
  expect(await app.inMain(({ webContents }) => webContents.getAllWebContents().length)).toBe(2);
  expect(fs.existsSync(path.join(scratch.home, 'Downloads', 'loot'))).toBe(false);
});

test('a page that hangs, floods, prompts or crashes holds up no key and no Stop', async ({
  holdfast,
  display,
  agent,
}) => {
  const trouble = {
    hang: 'for (;;);',
    // Playwright reads every console message, which slows a page down. Long ones still make a flood.
    flood: 'for (;;) console.error(`x`.repeat(3e6));',
    alerts: 'for (;;) alert(1);',
    prints: 'setInterval(print);',
  };
  using server = await serve(
    Object.fromEntries(
      Object.entries(trouble).map(([name, script]) => [
        `/${name}`,
        `<title>${name}</title><button onclick="${script}">Go</button>`,
      ]),
    ),
  );
  const app = await holdfast.openProject();
  const tab = new PreviewTab(app, display);
  await app.page.keyboard.press('Control+Shift+B');
  await expect(app.field('Address')).toBeFocused();

  for (const name of Object.keys(trouble)) {
    await test.step(name, async () => {
      agent.on(name, { say: `Working on ${name}` }, { untilCancelled: true });
      await app.send(name);
      await expect(app.transcript).toContainText(`Working on ${name}`);
      await tab.goTo(`localhost:${server.port}/${name}`);
      await tab.click((await tab.page(name)).getByRole('button'));
      if (name === 'flood') await expect(tab.region).toContainText('thousands of messages');
      else await display.xdotool('key', 'Escape');

      await display.xdotool('key', 'ctrl+k');
      await expect(app.dialog).toBeVisible();
      await display.xdotool('key', 'Escape');
      await expect(app.dialog).toBeHidden();
      await expect(app.status).toHaveText('Running');
      await app.message.focus();
      await display.xdotool('type', 'kept');
      await expect(app.message).toHaveValue('kept');
      await display.xdotool('key', 'Escape');
      await expect(app.status).toHaveText('Stopped');
    });
  }

  await app.inMain(({ webContents }) => {
    const previewed = webContents
      .getAllWebContents()
      .find((one) => one.getURL().startsWith('http'));
    process.kill(previewed.getOSProcessId(), 'SIGKILL');
  });
  await expect(tab.region).toContainText('The page crashed');
  await app.button('Load the page').click();
  await tab.page('prints');
});

test('a reply’s loopback link opens in Preview, and its image from the folder is shown in place', async ({
  holdfast,
  display,
  scratch,
  agent,
}) => {
  using server = await serve({ '/cart': '<title>Cart</title>' });
  const address = `http://127.0.0.1:${server.port}/cart`;
  const icon = fs.readFileSync(new URL('../resources/icons/64x64.png', import.meta.url));
  scratch.write('orchard/shots/cart view.png', icon);
  const outside = scratch.write('outside.png', icon);
  fs.symlinkSync(outside, path.join(scratch.project, 'link.png'));
  const images = `![Mine](shots/cart%20view.png) ![Outside](${outside}) ![Linked](link.png) ![Remote](${address})`;
  agent.on('show', { say: `See [the cart](${address}).\n\n${images}` });
  const app = await holdfast.openProject();
  await app.inMain(({ shell }) => {
    shell.openExternal = async (url) => void (globalThis.opened = url);
  });
  await app.send('show');

  await expect(app.transcript.getByRole('img', { name: 'Mine' })).toHaveJSProperty(
    'naturalWidth',
    64,
  );
  await expect(app.transcript).toContainText('Image: Outside Image: Linked Image: Remote');
  const link = app.transcript.getByRole('link', { name: 'the cart' });
  await link.click({ modifiers: ['Control'] });
  await expect.poll(() => app.inMain(() => globalThis.opened)).toBe(address);
  await link.click();
  await new PreviewTab(app, display).page('Cart');
});

test('the zoom keys in a page zoom the window, and the page keeps its width', async ({
  holdfast,
  display,
}) => {
  using server = await serve({ '/': '<title>Cart</title><input>' });
  const app = await holdfast.openProject();
  const tab = new PreviewTab(app, display);
  const ratio = () => app.page.evaluate(() => devicePixelRatio);
  await tab.open(`${server.port}`);
  const page = await tab.page('Cart');
  const width = () => page.evaluate(() => innerWidth);
  await app.button('Tablet width').click();
  await expect.poll(width).toBe(820);
  await tab.click(page.locator('input'));
  await expect(page.locator('input')).toBeFocused();

  await display.xdotool('key', 'ctrl+equal');
  await expect.poll(ratio).toBeGreaterThan(1);
  await display.xdotool('key', 'ctrl+0');
  await expect.poll(ratio).toBe(1);
  await expect.poll(width).toBe(820);
  await display.xdotool('key', 'ctrl+minus');
  await expect.poll(ratio).toBeLessThan(1);
});

test('a folder’s page is still signed in after a quit', async ({ holdfast, display }) => {
  using server = await serve({
    '/': ({ headers }, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'user=ada; HttpOnly' })
        .end(`<title>${headers.cookie ?? 'Signed out'}</title>`),
  });
  const app = await holdfast.openProject();
  const tab = new PreviewTab(app, display);
  await tab.open(`localhost:${server.port}`);
  await tab.page('Signed out');
  await app.closeWindow();
  await app.exited();

  await new PreviewTab(await holdfast.open(), display).page('user=ada');
});

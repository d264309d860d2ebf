import fs from 'node:fs';
import path from 'node:path';
import { commitAll, sh } from '../../testing/folders';
import { SshServer } from '../../testing/ssh-server';
import { projectRoot } from '../support/app';
import { PreviewTab } from '../support/preview';
import { expect, test as base } from './support/real-agent';

const test = base.extend<{ ssh: SshServer }>({ ssh: SshServer.fixture });

const vite = `${process.execPath} ${path.join(projectRoot, 'node_modules/vite/bin/vite.js')}`;
const run = { dev: `${vite} --host ::1 --port \${HOLDFAST_PORT:-0}` };

function writeShop(scratch) {
  const page =
    '<!doctype html><title>Shop</title><h1>Pears</h1><script type="module" src="/cart.js"></script>';
  scratch.write('orchard/index.html', `${page}<button class="buy"></button>`);
  scratch.write(
    'orchard/cart.js',
    "document.querySelector('.buy').textContent = 'Buy';\nimport.meta.hot.accept();\n",
  );
  scratch.write('orchard/.gitignore', '.vite\nnode_modules\n');
  sh(scratch, commitAll);
}

/** Runs Vite, previews it, picks its button, and has the agent rename that button. */
async function renameButton({ app, tab, agent, model }, label: string) {
  await app.button('Run').click();
  const offer = app.button(/^Preview localhost:\d+/);
  await offer.click();
  const page = await tab.page('Shop');
  await expect(page.getByRole('button')).toHaveText('Buy');
  await page.evaluate(() => (document.title = 'Not reloaded'));
  await tab.pick(page.getByRole('button'));
  await expect(app.attachments).toHaveCount(2);

  const message = `Call it ${label}`;
  model.on(message, agent.configuration.shell(`sed -i 's/Buy/${label}/' cart.js`));
  await app.send(message);
  await expect(page.getByRole('button')).toHaveText(label);
  await expect(page).toHaveTitle('Not reloaded');
  await expect(app.status).toHaveText('Idle');
  expect(model.timesSaid(message, 'body > button.buy')).toBe(1);
  return page;
}

test('two worktrees preview their own Vite, with their own cookies, and Claude Code’s edit is hot reloaded', async ({
  install,
  model,
  holdfast,
  scratch,
  display,
}, testInfo) => {
  writeShop(scratch);
  const projects = { [scratch.project]: { run, worktree: true } };
  const agent = install('claude', { projects, permissionMode: 'allow' });
  const app = await holdfast.openProject();
  const tab = new PreviewTab(app, display);
  const stored = (page) => page.evaluate(() => [document.cookie, localStorage.user]);

  const pages = [];
  for (const [user, label] of [
    ['ada', 'Order'],
    ['grace', 'Checkout'],
  ]) {
    await app.button('New session').click();
    await agent.reply(app, `Greet ${user}`, `Hello, ${user}.`);
    const page = await renameButton({ app, tab, agent, model }, label);
    expect(await stored(page)).toEqual(['', undefined]);
    await page.evaluate((name) => {
      document.cookie = `user=${name}; max-age=9999`;
      localStorage.user = name;
    }, user);
    pages.push(page);
  }
  expect(await stored(pages[0])).toEqual(['user=ada', 'ada']);
  await expect(pages[0].getByRole('button')).toHaveText('Order');
  await display.capture(testInfo.outputPath('vite.png'));

  const cookies = () =>
    app.inMain(
      async ({ session }, names) => {
        const jars = names.map((name) => session.fromPartition(`persist:${name}`).cookies.get({}));
        return (await Promise.all(jars))
          .flat()
          .map(({ value }) => value)
          .sort();
      },
      fs.readdirSync(path.join(scratch.data, 'chromium', 'Partitions')),
    );
  expect(await cookies()).toEqual(['ada', 'grace']);
  await app.button('Actions').click();
  await app.choose('Archive');
  for (const obstacle of ['Still running', 'Not stored']) {
    await expect(app.dialog.getByRole('list', { name: obstacle })).toBeVisible();
    await app.button('Remove').click();
  }
  await expect.poll(cookies).toEqual(['ada']);
});

test('Vite over SSH is previewed through a forwarded port, and hot reloads', async ({
  install,
  model,
  holdfast,
  scratch,
  display,
  ssh,
}) => {
  writeShop(scratch);
  const location = ssh.location(scratch.project);
  const agent = install('claude', { projects: { [location]: { run } }, permissionMode: 'allow' });
  ssh.addToSettings();
  const app = await holdfast.open([location], { HOME: scratch.folder('local-home') });
  const tab = new PreviewTab(app, display);

  const page = await renameButton({ app, tab, agent, model }, 'Order');
  expect(page.url()).not.toContain(await tab.address.inputValue());
});

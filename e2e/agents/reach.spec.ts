import fs from 'node:fs';
import path from 'node:path';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

for (const [id, { name, startsMcpServers }] of Object.entries(configurations)) {
  test(`${name} is told of every attached file`, async ({ install, model, holdfast, scratch }) => {
    const agent = install(id);
    const own = scratch.write('orchard/Äpfel und Birnen.txt', 'pears');
    const outside = scratch.write('写真 1.bin', Buffer.of(0, 1, 2));
    const app = await holdfast.openProject();
    for (const file of [own, outside]) {
      await app.page.locator('input[type=file]').setInputFiles(file);
      await expect(app.attachments.last()).toContainText(path.basename(file));
    }
    await agent.reply(app, 'Look at these', 'I have them.');

    const paths = model.request('Look at these').user.matchAll(/<attachment [^>]*path="([^"]*)"/g);
    const contents = [...paths].map(([, file]) => fs.readFileSync(file));
    expect(contents).toEqual([own, outside].map((file) => fs.readFileSync(file)));
    await expect(app.button(/^MCP servers: /)).toHaveText(startsMcpServers ? '1 MCP' : '0 MCP');
  });
}

function change(file: string, from: RegExp, to = '') {
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
}

const signOut = {
  codex: (home) => change(`${home}/.codex/config.toml`, /env_key.*/, 'requires_openai_auth = true'),
  gemini: (home) => change(`${home}/bin/gemini`, /export GEMINI_API_KEY.*/),
};

for (const [id, method] of [
  ['codex', /API key/i],
  ['gemini', 'Gemini API key'],
]) {
  test(`${configurations[id].name} signs in with a key that is typed`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    install(id);
    signOut[id](scratch.home);
    const app = await holdfast.openProject();
    model.on('Name a tree', { say: 'A damson.' });
    await app.send('Name a tree');
    await app.button(method).click();
    await app.page.keyboard.type('typed-key');
    await app.button('Sign in').click();
    await expect(app.transcript).toContainText('A damson.');
    expect(model.keys).toContain('typed-key');

    await app.page.keyboard.press('Control+,');
    await app.page.getByRole('tab', { name: 'Agents' }).click();
    await app.button('Forget the key').click();
    await expect(app.button('Forget the key')).toBeHidden();
  });
}

test('Qwen Code’s sign-in is a command to run', async ({ install, holdfast, scratch }) => {
  install('qwen');
  change(`${scratch.home}/bin/qwen`, /export OPENAI_API_KEY.*/);
  const app = await holdfast.openProject();
  await app.send('Name a tree');
  await expect(app.transcript).toContainText('qwen --auth-type');
  await expect(app.button('Run in terminal')).toBeVisible();
});

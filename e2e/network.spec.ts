import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { expect, test } from './support/app';
import { McpHost } from '../testing/mcp-host';

/** A company's proxy. It alone knows the name `models.invalid`, and shows a certificate of its own for it. */
async function startProxy(scratch, behind: string) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => scratch.write(name, ''));
  const subject = ['-subj', '/CN=Company', '-addext', 'subjectAltName=DNS:models.invalid'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert],
    { stdio: 'ignore' },
  );
  const options = { isServer: true, key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const proxy = http.createServer().on('connect', ({ url }, socket) => {
    if (url !== 'models.invalid:443') return socket.destroy();
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const [outer, inner] = [
      new tls.TLSSocket(socket, options),
      net.connect(new URL(behind).port, '127.0.0.1'),
    ];
    for (const one of [outer, inner]) one.on('error', () => socket.destroy());
    outer.pipe(inner).pipe(outer);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return { cert, environment: { https_proxy: `http://127.0.0.1:${proxy.address().port}` } };
}

test('requests go through the system’s proxy, and trust the system’s certificates', async ({
  holdfast,
  scratch,
  server,
}) => {
  const { cert, environment } = await startProxy(scratch, server.url);
  scratch.settings(server.settings('openai', {}, { baseUrl: 'https://models.invalid/v1' }));
  const doubting = await holdfast.open([], environment);
  await doubting.send('one');
  await expect(doubting.transcript).toContainText('is not one that this system trusts');
  await doubting.kill();

  const store = `${scratch.home}/.pki/nssdb`;
  fs.mkdirSync(store, { recursive: true });
  execFileSync('certutil', ['-d', `sql:${store}`, '-A', '-t', 'C,,', '-n', 'Company', '-i', cert]);
  const trusting = await holdfast.open([], environment);
  await trusting.send('two');
  await expect(trusting.transcript).toContainText('Done.');
});

test('more sessions stream from one local server than a browser would connect', async ({
  holdfast,
  scratch,
  server,
}) => {
  scratch.settings(server.settings());
  const app = await holdfast.open();
  for (let count = 1; count <= 7; count++) {
    server.reply({ text: `Reply ${count}` }, 'hang');
    await app.send('go');
    await expect(app.transcript).toContainText(`Reply ${count}`);
    await app.page.keyboard.press('Control+N');
    await expect(app.transcript).toBeHidden();
  }
});

test('Settings signs in to an MCP server, and lists its tools', async ({ holdfast, scratch }) => {
  const host = await McpHost.start();
  scratch.settings({ mcpServers: { orchard: { url: `${host.origin}/private` } } });
  const app = await holdfast.open();
  await app.inMain(({ shell }) => void (shell.openExternal = (address) => fetch(address)));
  await app.page.keyboard.press('Control+,');
  await app.page.getByRole('tab', { name: 'MCP servers' }).click();
  await app.button('Test').click();
  await app.button('Sign in').click();
  await expect(app.dialog.getByRole('list', { name: 'Tools' })).toHaveText('count');
  await app.button('Sign out').click();
  await app.button('Test').click();
  await expect(app.button('Sign in')).toBeVisible();
  host.stop();
});

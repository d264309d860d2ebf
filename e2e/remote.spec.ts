import fs from 'node:fs';
import { expect, test as base } from './support/app';
import { SshServer } from '../testing/ssh-server';

const test = base.extend<{ ssh: SshServer }>({ ssh: SshServer.fixture });

test('a remote project opens, runs a turn, and survives a cut', async ({
  holdfast,
  scratch,
  agent,
  ssh,
}) => {
  ssh.addToSettings();
  const app = await holdfast.open([ssh.location(scratch.project)]);
  const states = app.sidebar.getByText(/^(Not connected|Connecting|Connected)$/);

  await test.step('from the command line, with no connection yet', async () => {
    await expect(app.page.getByRole('heading', { name: /in orchard/ })).toBeVisible();
    await expect(states).toHaveText(['Not connected']);
    expect(ssh.connections).toBe(0);
  });

  await test.step('from the dialog, which says what is wrong', async () => {
    await app.button('Open project').click();
    const dialog = app.page.getByRole('dialog', { name: 'Open project' });
    const connect = async (location: string) => {
      await dialog.getByLabel('Or a folder on another machine').fill(location);
      await app.button('Connect').click();
    };
    await connect('ssh://-host/folder');
    await expect(dialog.getByRole('alert')).toContainText('has no valid host name');

    const location = ssh.location(scratch.folder(`it's a $grove`));
    const knownHosts = fs.readFileSync(ssh.file('known_hosts'));
    fs.writeFileSync(ssh.file('known_hosts'), '');
    await connect(location);
    await expect(dialog.getByRole('alert')).toContainText('check the fingerprint');
    fs.writeFileSync(ssh.file('known_hosts'), knownHosts);

    await connect(`${location}/nowhere`);
    await expect(dialog.getByRole('alert')).toContainText('does not exist');
    await connect(location);
    await expect(app.page.getByRole('heading', { name: /in it's a \$grove/ })).toBeVisible();
    await expect(states).toHaveText(['Connected', 'Connected']);
  });

  await test.step('a turn, a cut, and the next message', async () => {
    await app.turn('hello');
    agent.on('work', { say: 'So far, so good.' }, { untilCancelled: true });
    await app.send('work');
    await expect(app.transcript).toContainText('So far, so good.');
    ssh.cut();
    await expect(app.status).toHaveText('Interrupted');
    await expect(app.transcript).toContainText('So far, so good.');
    await expect(states).toHaveText(['Not connected', 'Not connected']);

    ssh.restore();
    await app.sidebar.getByRole('heading', { name: 'orchard' }).click({ button: 'right' });
    await app.page.getByRole('menuitem', { name: 'Connect' }).click();
    await expect(states).toHaveText(['Connected', 'Connected']);
    await app.turn('again');
    expect(agent.texts).toEqual(['hello', 'work', 'again']);
  });
});

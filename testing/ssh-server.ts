// Debian's sshd on loopback, behind a relay that can break. For Vitest and Playwright alike.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { otherGitFolder, type Scratch } from './scratch';

const loopback = '127.0.0.1';

async function listen(server: net.Server): Promise<number> {
  await once(server.listen(0, loopback), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** A loopback port on which nothing listens. */
export async function freePort(): Promise<number> {
  const server = net.createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

export class SshServer {
  readonly user = os.userInfo().username;
  /** The relay's port, which is the one that clients use. */
  port = 0;
  /** How many connections have been made so far. */
  connections = 0;
  readonly #folder: string;
  readonly #relay = net.createServer((client) => this.#accept(client));
  readonly #sockets = new Set<net.Socket>();
  readonly #silenced = new Set<net.Socket>();
  #network: 'working' | 'cut' | 'black hole' = 'working';
  #sshd: ChildProcess | undefined;
  #sshdPort = 0;

  static async start(scratch: Scratch): Promise<SshServer> {
    const server = new SshServer(scratch);
    await server.#start();
    return server;
  }

  /** For Playwright's `extend`. */
  static readonly fixture = async ({ scratch }, use) => {
    const server = await SshServer.start(scratch);
    await use(server);
    await server.stop();
  };

  private constructor(private readonly scratch: Scratch) {
    this.#folder = fs.mkdtempSync(path.join(scratch.root, 'ssh-'));
  }

  /** The `ssh.args` setting. With it, ssh reads nothing in the real ~/.ssh. */
  get args(): string[] {
    return ['-F', this.file('ssh_config')];
  }

  /** Puts `args` into the scratch data folder's settings, and keeps the rest of them. */
  addToSettings(...more: string[]): void {
    const file = path.join(this.scratch.data, 'settings.json');
    const settings = JSON.parse(fs.readFileSync(file, 'utf8'));
    fs.writeFileSync(file, JSON.stringify({ ...settings, ssh: { args: [...this.args, ...more] } }));
  }

  location(folder: string): string {
    return `ssh://${this.user}@${loopback}:${this.port}${folder}`;
  }

  /** One of `ssh_config`, `known_hosts`, `authorized_keys`, `host_key.pub` and `user_key.pub`. */
  file(name: string): string {
    return path.join(this.#folder, name);
  }

  /** Closes the live connections, and each new one until `restore`. */
  cut(): void {
    this.#network = 'cut';
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Drops every byte, and tells neither end. New connections get the same until `restore`. */
  blackHole(): void {
    this.#network = 'black hole';
    for (const socket of this.#sockets) this.#silenced.add(socket);
  }

  /** New connections work again. Those that were broken stay so. */
  restore(): void {
    this.#network = 'working';
  }

  /** Remote processes outlive this. `Scratch.remove` ends them. */
  async stop(): Promise<void> {
    this.cut();
    this.#relay.close();
    if (this.#sshd?.kill('SIGKILL')) await once(this.#sshd, 'exit');
  }

  async #start(): Promise<void> {
    for (const key of ['host_key', 'user_key']) {
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', this.file(key)]);
    }
    // As root, sshd wants the empty folder that its service would have made.
    if (process.getuid?.() === 0) fs.mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
    this.port = await listen(this.#relay);
    this.#sshdPort = await freePort();
    this.#configure();

    const sshd = spawn('/usr/sbin/sshd', ['-D', '-e', '-f', this.file('sshd_config')], {
      env: this.scratch.environment,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#sshd = sshd;
    let log = '';
    await new Promise<void>((resolve, reject) => {
      sshd.once('error', reject);
      sshd.once('close', () => reject(new Error(`sshd did not start: ${log}`)));
      sshd.stderr.on('data', (text) => (log += text).includes('Server listening') && resolve());
    }).catch((error) => {
      this.#relay.close();
      throw error;
    });
  }

  #configure(): void {
    const write = (name: string, ...lines: string[]) =>
      fs.writeFileSync(this.file(name), `${lines.join('\n')}\n`, { mode: 0o600 });
    const publicKey = (name: string) => fs.readFileSync(this.file(`${name}.pub`), 'utf8').trim();
    const variables = Object.entries(this.scratch.environment).map((pair) => `"${pair.join('=')}"`);

    // A login shell sets its own PATH, which would hide the git under test.
    if (otherGitFolder) this.scratch.write('home/.profile', `PATH=${otherGitFolder}$PATH\n`);
    write('authorized_keys', publicKey('user_key'));
    write('known_hosts', `[${loopback}]:${this.port} ${publicKey('host_key')}`);
    write(
      'sshd_config',
      `ListenAddress ${loopback}:${this.#sshdPort}`,
      `HostKey "${this.file('host_key')}"`,
      `AuthorizedKeysFile "${this.file('authorized_keys')}"`,
      `SetEnv ${variables.join(' ')}`,
      // The account's own shell would otherwise be the one that reads ssh's command.
      ...(this.scratch.shell === '/bin/bash'
        ? []
        : [`ForceCommand exec ${this.scratch.shell} -c "$SSH_ORIGINAL_COMMAND"`]),
      'AuthenticationMethods publickey',
      'PidFile none',
      'PermitUserRC no',
      'StrictModes no',
      'UsePAM no',
    );
    write(
      'ssh_config',
      `IdentityFile "${this.file('user_key')}"`,
      `UserKnownHostsFile "${this.file('known_hosts')}"`,
      'GlobalKnownHostsFile /dev/null',
      'IdentitiesOnly yes',
      'IdentityAgent none',
      // The default exchange takes far more processor time.
      'KexAlgorithms curve25519-sha256',
    );
  }

  #accept(client: net.Socket): void {
    this.connections += 1;
    if (this.#network === 'cut') return void client.destroy();
    const server = net.connect(this.#sshdPort, loopback);
    this.#forward(client, server);
    this.#forward(server, client);
  }

  #forward(from: net.Socket, to: net.Socket): void {
    this.#sockets.add(from);
    if (this.#network === 'black hole') this.#silenced.add(from);
    from.setNoDelay();
    from.on('data', (bytes) => this.#silenced.has(from) || to.write(bytes));
    // A reset is followed by a close.
    from.on('error', () => undefined);
    from.on('close', () => {
      this.#sockets.delete(from);
      if (!this.#silenced.delete(from)) to.end();
    });
  }
}

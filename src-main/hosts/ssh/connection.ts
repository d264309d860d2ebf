import type { Writable } from 'node:stream';
import pLimit from 'p-limit';
import { tailOf } from '../child';
import type { Child, HostUnreachableError, PortForward } from '../host';
import { Channel } from './channel';
import { ControlShell } from './control-shell';
import { createControlSocket, type ControlSocket } from './control-socket';
import { localPortFor } from './local-port';
import { sshCommand, startSsh, type SshTarget } from './ssh-client';
import { connectionFailure, connectionLost } from './ssh-failure';

/** ssh's ConnectTimeout does not cover the login, where a stuck key agent or profile can hang. */
const loginTimeoutMs = 60_000;

/**
 * Beyond the server's MaxSessions, ssh opens a new connection for each script. By default, sshd drops some
 * connections when more than ten are logging in at once.
 */
const openingAtOnce = 6;

export interface OpenChannel {
  readonly channel: Channel;
  readonly stdin: Writable;
  /** Ends the local ssh process. The remote script gets no signal. */
  readonly hangUp: () => void;
}

export interface ScriptResult {
  readonly code: number | null;
  readonly output: Buffer;
  readonly errors: string;
}

/** One SSH connection to a host. Once it is lost, it is never reused. */
export class Connection {
  readonly #clients = new Set<Child>();
  readonly #opening = pLimit(openingAtOnce);
  readonly #loss = new AbortController();
  /** Resolves when all of the connection's local processes have exited. */
  readonly closed: Promise<unknown>;

  /** `onLost` is called before any pending operation fails because of the loss. */
  static async open(target: SshTarget, stop: AbortSignal, onLost: () => void): Promise<Connection> {
    const socket = await createControlSocket(target.environment);
    try {
      const shell = new ControlShell();
      const master = await startSsh(target, socket.masterArguments, shell.script);
      const connection = new Connection(target, socket, master, shell, onLost);
      await connection.#logIn(stop);
      return connection;
    } catch (error) {
      await socket.remove();
      throw error;
    }
  }

  private constructor(
    private readonly target: SshTarget,
    private readonly socket: ControlSocket,
    private readonly master: Child,
    private readonly shell: ControlShell,
    onLost: () => void,
  ) {
    // If the control shell ends, close the master too. It would otherwise stay open for other sessions.
    master.stdout.once('end', master.abandon);
    this.closed = master.exited.then(() => {
      this.#loss.abort();
      onLost();
      shell.fail(this.lost());
      const clients = [...this.#clients];
      for (const client of clients) client.abandon();
      return Promise.all([socket.remove(), ...clients.map(({ exited }) => exited)]);
    });
  }

  get #isLost(): boolean {
    return this.#loss.signal.aborted;
  }

  lost(): HostUnreachableError {
    return connectionLost(this.target.address);
  }

  ask(script: string): Promise<string> {
    return this.shell.ask(script);
  }

  start(script: (channel: Channel) => string): Promise<OpenChannel> {
    return this.#opening(() => this.#open(script));
  }

  /** Runs a script and collects its output. The script must not leave background processes. */
  async run(script: string, input?: Uint8Array): Promise<ScriptResult> {
    const { channel, stdin } = await this.start(() => script);
    const output: Buffer[] = [];
    let errors = '';
    channel.stdout.on('data', (chunk: Buffer) => output.push(chunk));
    channel.stderr.setEncoding('utf8').on('data', (text: string) => (errors += text));
    stdin.end(input);

    const { code, disconnected } = await channel.exited;
    if (disconnected) throw this.lost();
    return { code, output: Buffer.concat(output), errors: errors.trim() };
  }

  /** Writes a private file, which lasts no longer than this connection, and returns its path. */
  async writeTemporary(content: string): Promise<string> {
    const script = `file=$(mktemp ${this.shell.temporaryPrefix}XXXXXXXX) || exit
      cat >"$file" && printf %s "$file" || { rm -f "$file"; exit 1; }`;
    const { code, output, errors } = await this.run(script, Buffer.from(content));
    if (code !== 0) throw new Error(`A temporary file could not be written on the host. ${errors}`);
    return String(output);
  }

  /** Returns the local command that runs a line on the host with a tty, over this connection. */
  withTty(remoteLine: string): ReturnType<typeof sshCommand> {
    return sshCommand(this.target, this.socket.clientArguments, remoteLine, true);
  }

  /** Listens on this machine's loopback interface only, whatever the user's GatewayPorts option says. */
  async forward(address: string, remotePort: number): Promise<PortForward> {
    const port = await localPortFor(remotePort);
    const rule = `localhost:${port}:${address}:${remotePort}`;
    const { request } = this.socket;
    if (!request) return this.#forwardAlone(port, rule);

    await request('forward', rule);
    const close = async (): Promise<void> => (this.#isLost ? undefined : request('cancel', rule));
    return { port, lost: this.#loss.signal, close };
  }

  /** Windows' ssh cannot share a connection, so a forward needs its own. It ends when its stdin closes. */
  async #forwardAlone(port: number, rule: string): Promise<PortForward> {
    const options = ['-o', 'ClearAllForwardings=no', '-L', rule];
    const { channel, hangUp } = await this.#open(() => 'read -r _', options);
    const ended = new AbortController();
    const exited = channel.exited.then(() => ended.abort());
    const close = (): Promise<void> => {
      hangUp();
      return exited;
    };
    return { port, lost: ended.signal, close };
  }

  async #logIn(stop: AbortSignal): Promise<void> {
    const { master } = this;
    const diagnostics = tailOf(master.stderr, 4000);
    stop.addEventListener('abort', () => master.abandon());
    if (stop.aborted) master.abandon();

    const timer = setTimeout(master.abandon, loginTimeoutMs);
    try {
      await this.shell.attach(master);
    } catch (error) {
      throw stop.aborted ? error : connectionFailure(this.target.address, diagnostics());
    } finally {
      clearTimeout(timer);
    }
  }

  async #open(
    script: (channel: Channel) => string,
    options: readonly string[] = [],
  ): Promise<OpenChannel> {
    if (this.#isLost) throw this.lost();
    const channel = new Channel();
    const wrapped = channel.wrap(script(channel));
    const ssh = await startSsh(this.target, [...options, ...this.socket.clientArguments], wrapped);
    this.#clients.add(ssh);
    void ssh.exited.then(() => this.#clients.delete(ssh));
    if (this.#isLost) ssh.abandon();
    channel.attach(ssh, () => Promise.allSettled([this.ask(':')]));

    const timer = setTimeout(ssh.abandon, loginTimeoutMs);
    const hasBegun = await channel.begun;
    clearTimeout(timer);
    if (hasBegun) return { channel, stdin: ssh.stdin, hangUp: ssh.abandon };
    throw this.#isLost ? this.lost() : connectionFailure(this.target.address, channel.diagnostics);
  }
}

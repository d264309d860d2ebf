import type { Writable } from 'node:stream';
import pLimit from 'p-limit';
import { tailOf } from '../child';
import type { Child, HostUnreachableError } from '../host';
import { Channel } from './channel';
import { ControlShell } from './control-shell';
import { createControlSocket, type ControlSocket } from './control-socket';
import { startSsh, type SshTarget } from './ssh-client';
import { connectionFailure, connectionLost } from './ssh-failure';

/** ssh's own time limit ends before the login, which a stuck key agent or profile can hold up. */
const loginPatienceMs = 60_000;

/**
 * Past the server's MaxSessions, ssh makes a connection of its own for each script. By default
 * sshd drops some of those if more than ten are logging in at once.
 */
const openingAtOnce = 6;

export interface OpenChannel {
  readonly channel: Channel;
  readonly stdin: Writable;
  /** Stops listening. The remote script is not signalled. */
  readonly hangUp: () => void;
}

export interface ScriptResult {
  readonly code: number | null;
  readonly output: Buffer;
  readonly errors: string;
}

/** One connection to a host, from its login to its loss. It is never reused after that. */
export class Connection {
  readonly #clients = new Set<Child>();
  readonly #opening = pLimit(openingAtOnce);
  #isLost = false;
  /** Settles when every local process of the connection has ended. */
  readonly closed: Promise<unknown>;

  /** `onLost` is called before anything that waits on the connection hears of the loss. */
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
    // Without its shell the master is of no use, though it would stay for the other sessions.
    master.stdout.once('end', master.abandon);
    this.closed = master.exited.then(() => {
      this.#isLost = true;
      onLost();
      shell.fail(this.lost());
      const clients = [...this.#clients];
      for (const client of clients) client.abandon();
      return Promise.all([socket.remove(), ...clients.map(({ exited }) => exited)]);
    });
  }

  lost(): HostUnreachableError {
    return connectionLost(this.target.address);
  }

  ask(script: string): Promise<string> {
    return this.shell.ask(script);
  }

  /** Starts a script in a session of its own. */
  start(script: (channel: Channel) => string): Promise<OpenChannel> {
    return this.#opening(() => this.#open(script));
  }

  /** Runs a script that leaves nothing in the background to its end. */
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

  async #logIn(stop: AbortSignal): Promise<void> {
    const { master } = this;
    const diagnostics = tailOf(master.stderr, 4000);
    stop.addEventListener('abort', () => master.abandon());
    if (stop.aborted) master.abandon();

    const timer = setTimeout(master.abandon, loginPatienceMs);
    try {
      await this.shell.attach(master);
    } catch (error) {
      throw stop.aborted ? error : connectionFailure(this.target.address, diagnostics());
    } finally {
      clearTimeout(timer);
    }
  }

  async #open(script: (channel: Channel) => string): Promise<OpenChannel> {
    if (this.#isLost) throw this.lost();
    const channel = new Channel();
    const wrapped = channel.wrap(script(channel));
    const ssh = await startSsh(this.target, this.socket.clientArguments, wrapped);
    this.#clients.add(ssh);
    void ssh.exited.then(() => this.#clients.delete(ssh));
    if (this.#isLost) ssh.abandon();
    channel.attach(ssh, () => Promise.allSettled([this.ask(':')]));

    const timer = setTimeout(ssh.abandon, loginPatienceMs);
    const hasBegun = await channel.begun;
    clearTimeout(timer);
    if (hasBegun) return { channel, stdin: ssh.stdin, hangUp: ssh.abandon };
    throw this.#isLost ? this.lost() : connectionFailure(this.target.address, channel.diagnostics);
  }
}

import type { ConnectionState } from '#contract/session';
import type { Host, HostFolder, RunOwned } from './host';
import type { LocalHost } from './local-host';
import { formatAuthority, parseSshLocation } from './ssh/ssh-address';
import { SshHost } from './ssh/ssh-host';

const quitTimeoutMs = 1500;

export class Hosts {
  readonly #remote = new Map<string, SshHost>();
  readonly #states = new Map<Host, ConnectionState>();

  constructor(
    readonly local: LocalHost,
    private readonly sshArguments: () => readonly string[],
    private readonly runOwned: RunOwned,
    private readonly onState: (host: Host, state: ConnectionState) => void,
  ) {}

  folderAt(location: string): HostFolder {
    const remote = parseSshLocation(location);
    if (!remote) return { host: this.local, cwd: location };

    const authority = formatAuthority(remote.address);
    const host: SshHost =
      this.#remote.get(authority) ??
      new SshHost(remote.address, {
        args: this.sshArguments,
        environment: () => this.local.environment(),
        runOwned: this.runOwned,
        onState: (state) => {
          this.#states.set(host, state);
          this.onState(host, state);
        },
      });
    this.#remote.set(authority, host);
    return { host, cwd: remote.path };
  }

  /** Null for this machine, which needs no connection. */
  stateOf(host: Host): ConnectionState | null {
    return host.isLocal ? null : (this.#states.get(host) ?? 'disconnected');
  }

  /** True if the host can be used without opening a new connection. */
  isReachable(host: Host): boolean {
    return host.isLocal || this.stateOf(host) === 'connected';
  }

  reachable(): Host[] {
    return [this.local, ...this.#remote.values()].filter((host) => this.isReachable(host));
  }

  /** Disconnects unresponsive hosts so that quitting does not hang. Reconnecting ends their processes. */
  closeUnresponsive(): void {
    for (const host of this.#remote.values()) host.closeIfUnresponsive(quitTimeoutMs);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#remote.values()].map((host) => host.close()));
  }
}

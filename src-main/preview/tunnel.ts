import pLimit from 'p-limit';
import { isLoopback } from '#contract/preview';
import type { Host, PortForward } from '../hosts/host';
import { portOf } from './address';

/**
 * Translates between an address on a folder's host and the address that this machine loads it from. They
 * differ only for a loopback address on a remote host, whose port is forwarded. One port is open at a time.
 */
export class Tunnel {
  #open: (PortForward & { readonly target: string }) | undefined;
  #isIpv6 = false;
  /** Past forwards are remembered too, because the page's history still has their addresses. */
  readonly #remoteHosts = new Map<string, string>();
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly host: Host,
    private readonly onLost: () => void,
  ) {}

  /** Returns the address to load, after forwarding its port if that is necessary. */
  reach(address: string): Promise<string> {
    return this.#oneAtATime(async () => {
      if (!this.host.forwardPort || !isLoopback(address)) {
        await this.#close();
        return address;
      }
      const url = new URL(address);
      const port = portOf(url);
      const isNamed = url.hostname.endsWith('localhost');
      const loopback = this.#isIpv6 ? '[::1]' : '127.0.0.1';
      const remoteHost = isNamed ? loopback : url.hostname;
      const target = `${remoteHost}:${port}`;
      if (this.#open?.target !== target || this.#open.lost.aborted) {
        await this.#close();
        const forward = await this.host.forwardPort(remoteHost, port);
        forward.lost.addEventListener('abort', this.onLost);
        this.#open = { ...forward, target };
      }
      const remote = url.host;
      url.host = `${isNamed ? url.hostname : 'localhost'}:${this.#open.port}`;
      this.#remoteHosts.set(url.host, remote);
      return url.href;
    });
  }

  /** A server may listen on 127.0.0.1 or on ::1 alone, so each failed attempt switches to the other. */
  noteUnanswered(): void {
    this.#isIpv6 = !this.#isIpv6;
  }

  /**
   * True if the address means the remote host, but would reach this machine because its port is not
   * forwarded.
   */
  needsForward(url: string): boolean {
    return !!this.host.forwardPort && isLoopback(url) && portOf(new URL(url)) !== this.#open?.port;
  }

  readonly restore = (loaded: string): string => {
    const url = URL.parse(loaded);
    const remote = url && this.#remoteHosts.get(url.host);
    if (!url || !remote) return loaded;
    url.port = '';
    url.host = remote;
    return url.href;
  };

  close(): Promise<void> {
    return this.#oneAtATime(() => this.#close());
  }

  async #close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    open?.lost.removeEventListener('abort', this.onLost);
    await open?.close();
  }
}

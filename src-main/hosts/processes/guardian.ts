import { spawn } from 'node:child_process';
import type { Log } from '../../base/log';
import { adoptChild, isolatedPipes } from '../child';
import { markerVariable, type Child, type ProcessIdentity } from '../host';
import script from './guardian.sh?raw';
import { identityKey } from './process-family';

/**
 * Ends this launch's local processes as soon as Holdfast dies. The guardian is a shell script that waits on a
 * pipe, because the packaged app cannot run as Node. On Windows, Job Objects do this instead.
 */
export class Guardian {
  readonly #recorded = new Map<string, readonly ProcessIdentity[]>();
  #running: Promise<Child | null> | undefined;

  constructor(
    private readonly markerPrefix: string,
    private readonly log: Log,
    private readonly procFolder = '/proc',
  ) {}

  /** Call this before each spawn. If the guardian cannot start, work continues without it. */
  async watch(): Promise<void> {
    if (process.platform === 'win32') return;
    this.#running ??= this.#start().catch((error: unknown) => {
      this.log('Could not start the guardian', error);
      this.#running = undefined;
      return null;
    });
    await this.#running;
  }

  /** Sends the guardian a scope's processes, because some of them may not show the marker variable. */
  record(marker: string, processes: readonly ProcessIdentity[]): void {
    if (processes.length > 0) this.#recorded.set(marker, processes);
    else this.#recorded.delete(marker);
    void this.#running?.then((child) => child?.stdin.write(this.#line()));
  }

  /** Makes the guardian end any remaining processes, and waits for it to exit. */
  async close(): Promise<void> {
    const child = await this.#running;
    child?.stdin.end();
    await child?.exited;
  }

  async #start(): Promise<Child> {
    const args = [
      '-c',
      script,
      'holdfast-guardian',
      markerVariable,
      this.markerPrefix,
      this.procFolder,
    ];
    const env = { PATH: `${process.env.PATH ?? ''}:/usr/bin:/bin` };
    const child = await adoptChild(
      spawn('/bin/sh', args, { cwd: '/', env, detached: true, stdio: isolatedPipes() }),
    );
    child.stdin.write(this.#line());
    void child.exited.then(() => (this.#running = undefined));
    return child;
  }

  #line(): string {
    const proven = [...this.#recorded.values()].flat().filter(({ birth }) => birth !== null);
    return `${proven.map((process) => identityKey(process).replace(/ +/g, '_')).join(' ')}\n`;
  }
}

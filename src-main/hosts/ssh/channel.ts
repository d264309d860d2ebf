import { PassThrough } from 'node:stream';
import type { Child, Exit } from '../host';
import { Frames } from '../frames';

/** One script running on a remote host, with its own streams and exit code. */
export class Channel {
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly #frames = new Frames();
  readonly #begun = Promise.withResolvers<boolean>();
  readonly #pid = Promise.withResolvers<number | null>();
  readonly #exit = Promise.withResolvers<Exit>();
  #diagnostics = '';

  /** Resolves to false if the script never started. */
  readonly begun = this.#begun.promise;
  /** Resolves to the pid that `tellPid` printed, or to null if the script ended first. */
  readonly pid = this.#pid.promise;
  readonly exited = this.#exit.promise;
  readonly tellPid = this.#frames.tell('pid $$');

  get diagnostics(): string {
    return this.#diagnostics;
  }

  /**
   * Adds begin and end notes on both streams, to separate the script's output from a login banner and to
   * report its exit code. ssh's own exit is no use: it waits for background children, and uses 255 for its
   * own failures.
   */
  wrap(script: string): string {
    const tell = (note: string): string =>
      `${this.#frames.tell(note)}; ${this.#frames.tell(note)} >&3`;
    // Discard the wrapper's own stderr, or the shell would add "Killed" to the script's output.
    return `exec 3>&2 2>/dev/null
      ${tell('begin')}
      (exec 2>&3 3>&-\n${script}\n)
      hf_code=$?
      ${tell('end $hf_code')}`;
  }

  /** `checkConnection` resolves once it is known whether the whole connection was lost, or only this ssh. */
  attach(ssh: Child, checkConnection: () => Promise<unknown>): void {
    const codes = (['stdout', 'stderr'] as const).map((name) => this.#follow(ssh, name));
    const ended = Promise.all(codes).then(([code = null]): Exit => ({ code, signal: null }));
    const broken = ssh.exited
      .then(() => Promise.race([ended, checkConnection()]))
      .then((): Exit => ({ code: null, signal: null, disconnected: true }));

    void Promise.race([ended, broken]).then((exit) => {
      this.#begun.resolve(false);
      this.#pid.resolve(null);
      // Defer the exit, so that a caller that has just received the streams sees their output first.
      setImmediate(this.#exit.resolve, exit);
    });
  }

  /** Ignores backpressure, because the end note must arrive even if nobody reads the output. */
  #follow(ssh: Child, name: 'stdout' | 'stderr'): Promise<number> {
    const { promise, resolve } = Promise.withResolvers<number>();
    let hasBegun = false;

    const onOutput = (bytes: Buffer): void => {
      if (hasBegun) {
        this[name].write(bytes);
      } else if (name === 'stderr') {
        this.#diagnostics = (this.#diagnostics + String(bytes)).slice(-4000);
      }
    };
    const onNote = (note: string): void => {
      const [kind, value] = note.split(' ');
      hasBegun = true;
      this.#begun.resolve(true);
      if (kind === 'pid') this.#pid.resolve(Number(value));
      if (kind === 'end') resolve(Number(value));
    };

    ssh[name].on('data', this.#frames.reader(onOutput, onNote));
    ssh[name].once('close', () => this[name].end());
    return promise;
  }
}

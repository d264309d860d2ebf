import { PassThrough } from 'node:stream';
import type { Child, Exit } from '../host';
import { Frames } from '../frames';

/** One remote script, with its own streams and its true exit code. */
export class Channel {
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly #frames = new Frames();
  readonly #begun = Promise.withResolvers<boolean>();
  readonly #pid = Promise.withResolvers<number | null>();
  readonly #exit = Promise.withResolvers<Exit>();
  #diagnostics = '';

  /** False if the script never began. */
  readonly begun = this.#begun.promise;
  /** The pid that `tellPid` told, or null if the script ended first. */
  readonly pid = this.#pid.promise;
  readonly exited = this.#exit.promise;
  readonly tellPid = this.#frames.tell('pid $$');

  /** What came on stderr before the script began. */
  get diagnostics(): string {
    return this.#diagnostics;
  }

  /**
   * Notes on both streams fence the script's output off from a profile's banner, and tell its end:
   * ssh itself waits for background children, and exits with 255 for its own failures too.
   */
  wrap(script: string): string {
    const tell = (note: string): string =>
      `${this.#frames.tell(note)}; ${this.#frames.tell(note)} >&3`;
    // The wrapper's own stderr is dropped, or it would add "Killed" to the script's.
    return `exec 3>&2 2>/dev/null
      ${tell('begin')}
      (exec 2>&3 3>&-\n${script}\n)
      hf_code=$?
      ${tell('end $hf_code')}`;
  }

  /** `checkConnection` settles once it is known whether the whole connection went with this ssh. */
  attach(ssh: Child, checkConnection: () => Promise<unknown>): void {
    const codes = (['stdout', 'stderr'] as const).map((name) => this.#follow(ssh, name));
    const ended = Promise.all(codes).then(([code = null]): Exit => ({ code, signal: null }));
    const broken = ssh.exited
      .then(() => Promise.race([ended, checkConnection()]))
      .then((): Exit => ({ code: null, signal: null, disconnected: true }));

    void Promise.race([ended, broken]).then((exit) => {
      this.#begun.resolve(false);
      this.#pid.resolve(null);
      // A reader that has only just been given the streams gets their output first.
      setImmediate(this.#exit.resolve, exit);
    });
  }

  /** Never pauses ssh: the note of the end must get through even if nobody reads the output. */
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

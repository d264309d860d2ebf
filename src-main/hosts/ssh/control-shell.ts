import { randomUUID } from 'node:crypto';
import type { Child } from '../host';
import { Frames } from '../frames';
import { scriptLine } from './ssh-client';

/**
 * A remote shell that stays open in the SSH master's own session. A query takes one round trip and needs no
 * free SSH session, so Stop stays fast however much is running.
 */
export class ControlShell {
  readonly #frames = new Frames();
  readonly #waiting: PromiseWithResolvers<string>[] = [];
  #state: { ssh: Child } | { failure: Error } = { failure: new Error('Not connected yet.') };

  /** Shell syntax for the start of a path. When the connection ends, files that start so are removed. */
  readonly temporaryPrefix = `"\${TMPDIR:-/tmp}"/holdfast-${randomUUID()}.`;

  readonly script = `${this.#frames.tell('')}
    while IFS= read -r hf_line; do
      (eval "$hf_line") </dev/null 2>/dev/null
      ${this.#frames.tell('')}
    done
    rm -f ${this.temporaryPrefix}*`;

  async attach(ssh: Child): Promise<void> {
    const chunks: Buffer[] = [];
    const read = this.#frames.reader(
      (bytes) => chunks.push(bytes),
      () => this.#waiting.shift()?.resolve(Buffer.concat(chunks.splice(0)).toString()),
    );
    ssh.stdout.on('data', read);
    this.#state = { ssh };
    await this.#nextAnswer();
  }

  /** Returns the script's stdout. Scripts run one at a time, so use this only for quick ones. */
  async ask(script: string): Promise<string> {
    if ('failure' in this.#state) throw this.#state.failure;
    this.#state.ssh.stdin.write(scriptLine(script));
    return this.#nextAnswer();
  }

  fail(failure: Error): void {
    this.#state = { failure };
    for (const { reject } of this.#waiting.splice(0)) reject(failure);
  }

  #nextAnswer(): Promise<string> {
    const answer = Promise.withResolvers<string>();
    this.#waiting.push(answer);
    return answer.promise;
  }
}

import {
  ReadBuffer,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { tailOf } from '../../hosts/child';
import type { Child, Command } from '../../hosts/host';
import type { ProcessScope } from '../../hosts/processes/process-scope';

const stderrTailLength = 1000;
const maxBufferSize = 64 * 1024 * 1024;

/** MCP over stdio. The SDK's own transport would spawn past the host, and so past the reaper. */
export class HostTransport implements Transport {
  onclose: Transport['onclose'];
  onerror: Transport['onerror'];
  onmessage: Transport['onmessage'];
  /** Why it ended, as far as that is known. */
  lastWords = (): string => '';
  readonly #buffer = new ReadBuffer({ maxBufferSize });
  #child: Child | undefined;

  constructor(
    private readonly scope: ProcessScope,
    private readonly command: Command,
    private readonly options: { readonly cwd: string; readonly unwanted: AbortSignal },
  ) {}

  async start(): Promise<void> {
    const child = await this.scope.spawn(this.command, 'server', this.options);
    this.#child = child;
    child.stdout.on('data', (chunk: Buffer) => this.#read(chunk));
    this.lastWords = tailOf(child.stderr, stderrTailLength);
    void child.exited.then(() => this.onclose?.());
    await this.scope.track(child);
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.#child?.stdin.end();
    return Promise.resolve();
  }

  #read(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      // The call that it answers would wait for ever.
      this.lastWords = () => 'It sent a message of more than 64 MB.';
      return this.#child?.abandon();
    }
    try {
      for (let message; (message = this.#buffer.readMessage());) this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
      // A stray line costs only itself.
      this.#read(Buffer.alloc(0));
    }
  }
}

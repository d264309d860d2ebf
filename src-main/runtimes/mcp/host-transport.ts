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

/** MCP over stdio. The SDK's transport would bypass `ProcessScope`, which tracks and ends processes. */
export class HostTransport implements Transport {
  onclose: Transport['onclose'];
  onerror: Transport['onerror'];
  onmessage: Transport['onmessage'];
  /** Why the server ended, as far as is known. This is usually the end of its stderr. */
  exitReason = (): string => '';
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
    this.exitReason = tailOf(child.stderr, stderrTailLength);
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
      // Give up on the server, or the call that this oversized message answers would wait for ever.
      this.exitReason = () => 'It sent a message of more than 64 MB.';
      return this.#child?.abandon();
    }
    try {
      for (let message; (message = this.#buffer.readMessage());) this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
      // Skip the invalid line and read the rest of the buffer.
      this.#read(Buffer.alloc(0));
    }
  }
}

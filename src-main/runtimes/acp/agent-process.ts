import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import * as acp from '@agentclientprotocol/sdk';
import { RemediableError } from '#contract/operation';
import { messageOf } from '#contract/reply';
import { tailOf } from '../../hosts/child';
import { describeExit, MissingCommandError, type Child, type Exit } from '../../hosts/host';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { AgentDefinition } from '../../agents/agent-definitions';

const stderrTailLength = 2000;
const exitPatienceMs = 1000;

export class AgentEndedError extends Error {
  constructor(
    message: string,
    readonly disconnected: boolean,
  ) {
    super(message);
  }
}

export class AgentProcess {
  readonly connection: acp.ClientConnection;
  readonly #stderr: () => string;

  static async spawn(
    definition: AgentDefinition,
    scope: ProcessScope,
    client: acp.ClientApp,
    unwanted: AbortSignal,
  ): Promise<AgentProcess> {
    try {
      const child = await scope.spawn(definition, 'helper', { unwanted });
      const process = new AgentProcess(definition.name, child, client);
      await scope.track(child);
      return process;
    } catch (error) {
      if (!(error instanceof MissingCommandError)) throw error;
      const message = `${definition.name} could not start. ${error.message}`;
      throw definition.installCommand
        ? new RemediableError(message, { kind: 'install', agentId: definition.id })
        : new Error(`${message} Check its command in the settings.`);
    }
  }

  private constructor(
    readonly name: string,
    private readonly child: Child,
    client: acp.ClientApp,
  ) {
    this.#stderr = tailOf(child.stderr, stderrTailLength);
    const output = new WritableStream<Uint8Array>({
      write(bytes) {
        if (!isComplaintAboutStrayLine(bytes)) child.stdin.write(bytes);
      },
    });
    const input = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
    this.connection = client.connect(acp.ndJsonStream(output, input));
    void child.exited.then(() => this.connection.close());
  }

  get isAlive(): boolean {
    return !this.connection.signal.aborted;
  }

  /** Awaits a request. If the agent exits instead, the error says how and includes the end of its stderr. */
  async answer<Response>(request: Promise<Response>): Promise<Response> {
    try {
      return await request;
    } catch (error) {
      if (error instanceof acp.RequestError || this.isAlive) throw error;
      throw await this.endedError(error);
    } finally {
      // Let the SDK deliver the updates that the agent sent before this response.
      await new Promise(setImmediate);
    }
  }

  /** Describes how the agent ended. Call it only after the connection has closed. */
  async endedError(cause: unknown = 'its output was closed'): Promise<AgentEndedError> {
    const exit = await Promise.race([this.child.exited, delay(exitPatienceMs, null)]);
    return new AgentEndedError(this.#describeEnd(exit, cause), exit?.disconnected ?? false);
  }

  cancel(sessionId: string): void {
    // This fails only if the agent has exited, in which case there is nothing to cancel.
    this.connection.agent.notify('session/cancel', { sessionId }).catch(() => undefined);
  }

  /** Closes only stdin. Stdout is read until the agent exits, so that late output can still be recorded. */
  close(): void {
    this.child.stdin.end();
  }

  #describeEnd(exit: Exit | null, error: unknown): string {
    if (exit?.disconnected) return `The connection to ${this.name}’s machine was lost.`;
    const how = exit ? describeExit(exit) : `stopped answering (${messageOf(error)})`;
    return `${this.name} ${how}.\n${stripVTControlCharacters(this.#stderr()).trim()}`.trim();
  }
}

/**
 * When an agent logs a line that is not JSON to stdout, @agentclientprotocol/sdk 2.12 replies with an error
 * that has no id. Some agents crash on that reply, so it is never sent.
 */
function isComplaintAboutStrayLine(bytes: Uint8Array): boolean {
  return Buffer.from(bytes.subarray(0, 40)).includes('"id":null,"error"');
}

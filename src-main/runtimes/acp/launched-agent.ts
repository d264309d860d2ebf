import * as acp from '@agentclientprotocol/sdk';
import { RemediableError } from '#contract/operation';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import { identified, type AgentDefinition } from '../../agents/agent-definitions';
import type { Quirks } from '../../agents/known-agent';
import { acpClient, deafListener } from './acp-client';
import { AgentProcess } from './agent-process';
import { field } from './loose-json';
import { clientCapabilities, signInMethods } from './requests';

const signInRequired = -32000;

/** An agent process that has completed the ACP handshake. It has no session until a caller opens one. */
export class LaunchedAgent {
  listener = deafListener;
  #handshake: acp.InitializeResponse = { protocolVersion: acp.PROTOCOL_VERSION };

  static async launch(
    definition: AgentDefinition,
    scope: ProcessScope,
    version: string,
    signal: AbortSignal,
  ): Promise<LaunchedAgent> {
    // The agent can send messages as soon as it is spawned, before the `LaunchedAgent` exists.
    const made: { agent?: LaunchedAgent } = {};
    const client = acpClient(
      () => made.agent?.listener ?? deafListener,
      () => made.agent?.quirks ?? {},
    );
    signal.throwIfAborted();
    const agent = new LaunchedAgent(
      definition,
      await AgentProcess.spawn(definition, scope, client, signal),
    );
    made.agent = agent;
    signal.throwIfAborted();

    agent.#handshake = await agent.request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities,
      clientInfo: { name: 'holdfast', title: 'Holdfast', version },
    });
    return agent;
  }

  private constructor(
    private readonly given: AgentDefinition,
    readonly process: AgentProcess,
  ) {}

  get handshakeName(): string | undefined {
    return this.#handshake.agentInfo?.name;
  }

  get definition(): AgentDefinition {
    return identified(this.given, this.handshakeName);
  }

  get quirks(): Quirks {
    return this.definition.known?.quirks ?? {};
  }

  get capabilities(): acp.AgentCapabilities {
    return this.#handshake.agentCapabilities ?? {};
  }

  /** How the agent takes a message during a turn: Holdfast pushes it, the agent pulls it, or not at all. */
  get steering(): 'push' | 'pull' | null {
    if (field(field(this.#handshake._meta, 'steering'), 'supported') === true) return 'push';
    return this.quirks.pullsSteers ? 'pull' : null;
  }

  async request<Response>(method: string, parameters: object): Promise<Response> {
    try {
      return await this.process.answer(
        this.process.connection.agent.request<Response>(method, parameters),
      );
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      const methods = signInMethods(this.#handshake.authMethods ?? [], this.definition);
      const message = `${this.definition.name} answered: ${describeRequestError(error)}`;
      throw error.code === signInRequired && methods.length > 0
        ? new RemediableError(message, { kind: 'sign-in', methods })
        : new Error(message, { cause: error });
    }
  }
}

/** Agents often put the real cause in `data`, under a generic message such as "Internal error". */
function describeRequestError({ message, data }: acp.RequestError): string {
  const values: unknown[] = typeof data === 'object' && data ? Object.values(data) : [data];
  const details = values.filter((value) => typeof value === 'string' && !message.includes(value));
  return [message, ...details].join(' — ').slice(0, 2000);
}

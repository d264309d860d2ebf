import * as acp from '@agentclientprotocol/sdk';
import { RemediableError } from '#contract/operation';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { AgentDefinition } from '../../settings/known-agents';
import { acpClient, deafListener } from './acp-client';
import { AgentProcess } from './agent-process';
import { field } from './loose-json';
import { clientCapabilities, signInMethods } from './requests';

const signInRequired = -32000;

/** An agent that is running and has shaken hands. It has no session until someone opens one. */
export class LaunchedAgent {
  listener = deafListener;
  #handshake: acp.InitializeResponse = { protocolVersion: acp.PROTOCOL_VERSION };

  static async launch(
    definition: AgentDefinition,
    scope: ProcessScope,
    version: string,
    signal: AbortSignal,
  ): Promise<LaunchedAgent> {
    // The agent can speak as soon as it runs, which is before there is anyone to hear it.
    const made: { agent?: LaunchedAgent } = {};
    const client = acpClient(() => made.agent?.listener ?? deafListener);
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
    readonly definition: AgentDefinition,
    readonly process: AgentProcess,
  ) {}

  get capabilities(): acp.AgentCapabilities {
    return this.#handshake.agentCapabilities ?? {};
  }

  /** How it takes a message in mid-turn. Qwen Code pulls, and does not say so beforehand. */
  get steering(): 'push' | 'pull' | null {
    const { _meta, agentInfo } = this.#handshake;
    if (field(field(_meta, 'steering'), 'supported') === true) return 'push';
    return agentInfo?.name === 'qwen-code' || this.definition.id === 'qwen' ? 'pull' : null;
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

/** Agents often put the cause in the data, under a message such as "Internal error". */
function describeRequestError({ message, data }: acp.RequestError): string {
  const values: unknown[] = typeof data === 'object' && data ? Object.values(data) : [data];
  const details = values.filter((value) => typeof value === 'string' && !message.includes(value));
  return [message, ...details].join(' — ').slice(0, 2000);
}

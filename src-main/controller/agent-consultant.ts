import { builtinAgentId, type ResolvedProfile } from '#contract/profile';
import type { Answer as Reply } from '#contract/session';
import { Refused } from '#contract/reply';
import { unlessAborted } from '../base/unless-aborted';
import type { Host, HostFolder } from '../hosts/host';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { LaunchedAgent } from '../runtimes/acp/launched-agent';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { AgentStarter } from '../runtimes/agent-starter';
import type { PrivateRecord, Prompt, Runtime, SessionPort, TurnControl } from '../runtimes/runtime';
import type { Timing } from './timing';

interface ConsultantParts {
  readonly agents: AgentDirectory;
  readonly starter: AgentStarter;
  readonly ledger: ProcessLedger;
  readonly timing: Timing;
}

const longestAnswerMs = 3 * 60_000;

/** Starts an agent outside any session, asks it one question, and then ends all of its processes. */
export class AgentConsultant {
  constructor(private readonly parts: ConsultantParts) {}

  async consult<Answer>(
    agentId: string,
    folder: HostFolder,
    ask: (agent: LaunchedAgent) => Promise<Answer>,
  ): Promise<Answer> {
    const { agents, starter, ledger, timing } = this.parts;
    const { name } = agents.definition(agentId);
    const scope = ledger.createScope(folder);
    const patience = AbortSignal.timeout(timing.startMs);
    try {
      return await unlessAborted(starter.launch(agentId, scope, patience).then(ask), patience);
    } catch (error) {
      throw patience.aborted ? new Refused('unavailable', `${name} did not answer.`) : error;
    } finally {
      await scope.reapAll();
    }
  }

  /**
   * Returns the read-only profile that `ask` needs. `purpose` completes the error "Holdfast does
   * not start it to …".
   */
  async readOnlyProfile(
    own: ResolvedProfile,
    host: Host,
    purpose: string,
  ): Promise<ResolvedProfile> {
    const { agents } = this.parts;
    const agent = await agents.choose(own.agent, host);
    if (agent !== builtinAgentId && !agents.definition(agent).known?.modes) {
      throw new Refused(
        'unavailable',
        `Read only cannot be enforced for ${agents.nameOf(agent)}, so Holdfast does not start it to ${purpose}.`,
      );
    }
    return { ...own, agent, mode: null, permissionMode: 'read-only', mcpServers: [] };
  }

  /**
   * Sends one prompt in a throwaway session, in an empty folder, and rejects all of the agent's
   * permission requests and questions.
   */
  async ask(
    profile: ResolvedProfile,
    host: Host,
    { text, briefing }: Pick<Prompt, 'text' | 'briefing'>,
    stopped: AbortSignal,
  ): Promise<string> {
    const { starter, ledger } = this.parts;
    const ended = new AbortController();
    const overdue = AbortSignal.timeout(longestAnswerMs);
    const signal = AbortSignal.any([stopped, ended.signal, overdue]);
    const { withScratchFolder } = await import('../git/filters');
    let reply = '';
    const port: SessionPort = {
      emit(update) {
        // What the agent says before a tool call is not its answer.
        if (update.type === 'tool' && update.opens) reply = '';
        if (update.type === 'assistant') reply += update.text;
      },
      report: () => undefined,
      woke: (wakeUp) => wakeUp.cancel(),
      ask: (request) => Promise.resolve(refusalOf(request)),
    };

    return withScratchFolder({ host, cwd: '' }, async (cwd) => {
      const scope = ledger.createScope({ host, cwd });
      let runtime: Runtime | undefined;
      try {
        runtime = await unlessAborted(
          starter.start({ profile, scope, port, signal, resume: null }),
          signal,
        );
        const outcome = await unlessAborted(
          runtime.run({ text, parts: [], briefing }, unrecordedTurn(text, signal)),
          signal,
        );
        if (outcome.kind !== 'completed') throw new Refused('unavailable', outcome.message);
        return reply;
      } catch (error) {
        throw overdue.aborted
          ? new Refused('unavailable', 'The agent did not answer in time.')
          : error;
      } finally {
        ended.abort();
        runtime?.close();
        await scope.reapAll();
      }
    });
  }
}

function refusalOf(request: Parameters<SessionPort['ask']>[0]): Reply | null {
  if (request.kind !== 'permission') return { kind: 'declined' };
  const option = request.options.find(({ kind }) => kind === 'reject_once');
  return option ? { kind: 'option', optionId: option.id } : null;
}

/** A turn whose records stay in memory. */
function unrecordedTurn(text: string, signal: AbortSignal): TurnControl {
  const records: PrivateRecord[] = [];
  const nothing = (): undefined => undefined;
  return {
    origin: { kind: 'message', message: { text, attachments: [] } },
    signal,
    received: nothing,
    expectOtherOutput: nothing,
    retrying: nothing,
    takeSteer: nothing,
    remember: (...more) => void records.push(...more),
    recall: (types) => records.filter(({ type }) => types.includes(type)),
  };
}

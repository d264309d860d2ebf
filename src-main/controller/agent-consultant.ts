import { Refused } from '#contract/reply';
import { unlessAborted } from '../base/unless-aborted';
import type { HostFolder } from '../hosts/host';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { LaunchedAgent } from '../runtimes/acp/launched-agent';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { AgentStarter } from '../runtimes/agent-starter';
import type { Timing } from './timing';

interface ConsultantParts {
  readonly agents: AgentDirectory;
  readonly starter: AgentStarter;
  readonly ledger: ProcessLedger;
  readonly timing: Timing;
}

/** Starts an external agent outside any session, asks it one question, and then ends all of its processes. */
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
}

import { Refused } from '#contract/reply';
import type { AgentConsultant } from '../controller/agent-consultant';
import type { EarlyStart } from '../controller/early-start';
import type { Pickers } from '../controller/permissions/pickers';
import type { DraftStore } from '../drafts/draft-store';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { SessionChoices } from '../sessions/session-choices';
import type { Handlers } from './router';

export interface PickerHandlerParts {
  readonly pickers: Pickers;
  readonly choices: SessionChoices;
  readonly drafts: DraftStore;
  readonly earlyStart: EarlyStart;
  readonly consultant: AgentConsultant;
  readonly agents: AgentDirectory;
}

export function pickerHandlers(parts: PickerHandlerParts) {
  const { pickers, choices, drafts, earlyStart, consultant, agents } = parts;
  return {
    setPermissionMode: ({ sessionId, mode }) => pickers.setPermissionMode(sessionId, mode),
    revokeGrant: ({ sessionId, grantId }) => choices.revoke(sessionId, grantId),
    chooseAnew: ({ sessionId, key, value }) => choices.chooseAnew(sessionId, key, value),
    async learnOffer({ draftId, agentId }) {
      if (agents.offerOf(agentId)?.options) return;
      const folder = earlyStart.folderFor(drafts.get(draftId));
      if (!folder) throw new Refused('unavailable', 'No agent can start in this folder yet.');
      const { learnOffer } = await import('../runtimes/acp/agent-settings');
      await consultant.consult(agentId, folder, (agent) => learnOffer(agent, folder.cwd, agents));
    },
  } satisfies Partial<Handlers>;
}

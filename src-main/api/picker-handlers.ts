import { builtinAgentId } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Handlers } from './router';
import type { Services } from './services';

export function pickerHandlers(services: Services) {
  const { controllers, choices, drafts, earlyStart, consultant, agents } = services;
  return {
    setPermissionMode: ({ sessionId, mode }) => controllers.setPermissionMode(sessionId, mode),
    revokeGrant: ({ sessionId, grantId }) => choices.revoke(sessionId, grantId),
    recordChoice: ({ sessionId, key, value }) => choices.recordChoice(sessionId, key, value),
    async listCommands({ draftId, agentId }) {
      const draft = drafts.get(draftId);
      const commands = agents.commandsOf(agentId, draft.workspaceId) ?? [];
      const folder = agentId === builtinAgentId && earlyStart.folderFor(draft);
      if (!folder) return commands;
      const { listSkills } = await import('../runtimes/builtin/skills');
      return [...commands, ...(await listSkills(folder))];
    },
    async fetchAgentOptions({ draftId, agentId }) {
      if (agents.offerOf(agentId)?.options) return;
      const folder = earlyStart.folderFor(drafts.get(draftId));
      if (!folder) throw new Refused('unavailable', 'No agent can start in this folder yet.');
      const { fetchAgentOptions } = await import('../runtimes/acp/agent-settings');
      await consultant.consult(agentId, folder, (agent) =>
        fetchAgentOptions(agent, folder.cwd, agents),
      );
    },
  } satisfies Partial<Handlers>;
}

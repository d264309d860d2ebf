import { useStore } from 'zustand';
import { builtinAgentId, resolveProfile, type Profile } from '#contract/profile';
import type { Agent } from '#contract/settings';
import { useSession, useSetup, useWorkspace } from '../library/use-library';
import type { DraftEditor } from './draft-editor';

/** The profile that a draft would be sent with now. */
export function useProfile(editor: DraftEditor) {
  const { defaults, agents } = useSetup();
  const chosen = useStore(editor.state, ({ content }) => content.profile);
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const profile = resolveProfile(chosen, useSession(sessionId), defaults);
  const hostId =
    useWorkspace(useStore(editor.state, ({ stored }) => stored.workspaceId))?.hostId ?? '';

  const change = (fields: Partial<Profile>): void =>
    editor.edit({ profile: { ...editor.content.profile, agent: profile.agent, ...fields } });

  return {
    profile,
    agent: agents.find(({ id }) => id === profile.agent),
    change,
    chooseAgent: (id: string): void =>
      void (
        id !== profile.agent &&
        change({ agent: id, model: null, mode: null, effort: null, options: undefined })
      ),
    /** Whether an agent can run in this workspace. Undefined until that is known. */
    isFound: ({ id, foundOn, offer }: Agent): boolean | undefined =>
      id === builtinAgentId ? !!offer?.model.initial : foundOn[hostId],
    lacksOnlyAdapter: ({ foundOn, programFoundOn }: Agent): boolean =>
      foundOn[hostId] === false && programFoundOn[hostId] === true,
  };
}

import { useStore } from 'zustand';
import { resolveProfile, type Profile } from '#contract/profile';
import { useSession, useSetup } from '../use-stores';
import type { DraftEditor } from './draft-editor';

/** The profile that a draft would be sent with now. */
export function useProfile(editor: DraftEditor) {
  const { defaults, agents } = useSetup();
  const chosen = useStore(editor.state, ({ content }) => content.profile);
  const session = useSession(useStore(editor.state, ({ stored }) => stored.sessionId));
  const profile = resolveProfile(chosen, session?.profile, defaults);

  return {
    profile,
    agent: agents.find(({ id }) => id === profile.agent),
    // A model, mode or effort is one agent's, so choosing one settles the agent too.
    change: (change: Partial<Profile>): void =>
      editor.edit({ profile: { ...editor.content.profile, agent: profile.agent, ...change } }),
  };
}

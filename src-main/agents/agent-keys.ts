// The key store's name for an API key that the user typed. The agent gets the key as an environment variable.
import type { KeyStore } from '../settings/key-store';
import type { AgentDefinition } from './agent-definitions';

const nameOf = (agentId: string, variable: string): string => `agent ${agentId} ${variable}`;

/** Stores the key for one sign-in method and deletes the others' keys, since only one can apply. */
export async function setAgentKey(
  keys: KeyStore,
  { id, known }: AgentDefinition,
  methodId: string,
  key: string,
): Promise<void> {
  for (const [method, variable] of Object.entries(known?.keyVariables ?? {})) {
    await keys.set(nameOf(id, variable), method === methodId ? key : null);
  }
}

export function typedKeyOf(keys: KeyStore, { id, known }: AgentDefinition): Record<string, string> {
  return Object.fromEntries(
    Object.values(known?.keyVariables ?? {}).flatMap((variable) => {
      const key = keys.get(nameOf(id, variable));
      return key ? [[variable, key]] : [];
    }),
  );
}

export function hasTypedKey(keys: KeyStore, { id, known }: AgentDefinition): boolean {
  return Object.values(known?.keyVariables ?? {}).some((variable) =>
    keys.has(nameOf(id, variable)),
  );
}

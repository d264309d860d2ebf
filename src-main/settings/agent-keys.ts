// A key that was typed to sign an external agent in. It is kept in the key store, and given as a variable.
import type { KeyStore } from './key-store';
import type { AgentDefinition } from './known-agents';

const nameOf = (agentId: string, variable: string): string => `agent ${agentId} ${variable}`;

/** An agent has one way to sign in at a time, so the keys of its others are forgotten. */
export async function setAgentKey(
  keys: KeyStore,
  { id, keyVariables }: AgentDefinition,
  methodId: string,
  key: string,
): Promise<void> {
  for (const [method, variable] of Object.entries(keyVariables)) {
    await keys.set(nameOf(id, variable), method === methodId ? key : null);
  }
}

export function typedKeyOf(
  keys: KeyStore,
  { id, keyVariables }: AgentDefinition,
): Record<string, string> {
  return Object.fromEntries(
    Object.values(keyVariables).flatMap((variable) => {
      const key = keys.get(nameOf(id, variable));
      return key ? [[variable, key]] : [];
    }),
  );
}

export function hasTypedKey(keys: KeyStore, { id, keyVariables }: AgentDefinition): boolean {
  return Object.values(keyVariables).some((variable) => keys.has(nameOf(id, variable)));
}

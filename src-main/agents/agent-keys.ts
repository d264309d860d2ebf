// A key that was typed to sign an external agent in. It is kept in the key store, and given as a variable.
import type { KeyStore } from '../settings/key-store';
import type { AgentDefinition } from './agent-definitions';

const nameOf = (agentId: string, variable: string): string => `agent ${agentId} ${variable}`;

/** An agent has one way to sign in at a time, so the keys of its others are forgotten. */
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

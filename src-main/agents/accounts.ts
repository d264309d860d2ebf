import path from 'node:path';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Disk } from '../hosts/disk';
import type { SettingsFile } from '../settings/settings-file';
import { agentDefinitions } from './agent-definitions';

/**
 * Adds a second account of an agent: a settings entry that runs the same command with a new configuration
 * folder. The agent keeps its sign-in there, and Holdfast never reads that folder.
 */
export async function addAccount(
  settings: SettingsFile,
  disk: Disk,
  { agentId }: Payload<'addAccount'>,
): Promise<void> {
  const definitions = agentDefinitions(settings.current);
  const agent = definitions.find(({ id }) => id === agentId);
  const variable = agent?.known?.accountVariable;
  if (!variable) throw new Refused('invalid', 'Holdfast cannot add an account for that agent.');

  let number = 2;
  while (definitions.some(({ id }) => id === `${agentId}-${number}`)) number++;
  const id = `${agentId}-${number}`;
  const folder = path.join((await disk.places()).own, 'accounts', encodeURIComponent(id));
  await disk.makeTree(folder);
  await settings.change(['agents', id], {
    name: `${agent.name} (account ${number})`,
    command: agent.command,
    args: agent.args,
    env: { ...agent.env, [variable]: folder },
  });
}

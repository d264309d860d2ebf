import type { Host, Platform } from './host';

/** Bash if the host has it, and else sh. */
export async function posixShellOf(host: Pick<Host, 'isInstalled'>): Promise<Platform['shell']> {
  const name = (await host.isInstalled('bash')) ? 'bash' : 'sh';
  return { name, command: (line) => ({ command: name, args: ['-c', '--', line] }) };
}

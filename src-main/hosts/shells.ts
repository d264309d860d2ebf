import type { Environment } from './environment/variables';
import type { Command, Host, Platform } from './host';

/** Fish, tcsh and nushell reject `--` after `-c`, so a space stops the line being read as an option. */
export function inShell(shell: string, line: string): Command {
  return { command: shell, args: ['-c', line.replace(/^[-+]/, ' $&')] };
}

/** Every common shell takes `-l`, and is interactive when its input is a terminal. */
export function loginShell({ SHELL }: Environment): Command {
  return { command: SHELL || '/bin/sh', args: ['-l'] };
}

export async function posixShellOf(host: Pick<Host, 'isInstalled'>): Promise<Platform['shell']> {
  const name = (await host.isInstalled('bash')) ? 'bash' : 'sh';
  return { name, command: (line) => inShell(name, line) };
}

/**
 * Overrides three defaults of Windows PowerShell 5.1: it blocks npm's scripts, writes in the OEM code page,
 * and turns every failing exit code into 1.
 */
export function inPowerShell(shell: string, line: string): Command {
  const before = '[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)';
  const after = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }';
  const flags = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command'];
  return { command: shell, args: [...flags, `${before}\n${line}\n${after}`] };
}

export async function powerShellOf(host: Pick<Host, 'isInstalled'>): Promise<Platform['shell']> {
  const [shell, name] = (await host.isInstalled('pwsh'))
    ? ['pwsh', 'PowerShell 7']
    : ['powershell', 'Windows PowerShell 5.1, which has no && or ||'];
  return { name, command: (line) => inPowerShell(shell, line) };
}

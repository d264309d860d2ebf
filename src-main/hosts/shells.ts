// How each kind of shell is given a command line.
import type { Command, Host, Platform } from './host';

/** Fish, tcsh and nushell take no `--` after `-c`, so a space keeps the line from being an option. */
export function inShell(shell: string, line: string): Command {
  return { command: shell, args: ['-c', line.replace(/^[-+]/, ' $&')] };
}

/** Bash if the host has it, and else sh. */
export async function posixShellOf(host: Pick<Host, 'isInstalled'>): Promise<Platform['shell']> {
  const name = (await host.isInstalled('bash')) ? 'bash' : 'sh';
  return { name, command: (line) => inShell(name, line) };
}

/** By default, Windows PowerShell refuses npm's scripts and writes in the OEM code page, and any exit code becomes 1. */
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

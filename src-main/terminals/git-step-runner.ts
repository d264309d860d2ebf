import { randomUUID } from 'node:crypto';
import { pathRulesOf } from '../base/path-rules';
import type { Exit } from '../hosts/host';
import type { TerminalStep } from '../runtimes/shell/script';
import type { FolderOwner } from '../sessions/session-folders';
import { terminalFolderOf, type TerminalFolderParts } from './terminal-folder';
import type { Terminals } from './terminals';

/**
 * Runs one step of a git action in a terminal, where it can ask for a password. Stopping the action
 * ends the step.
 */
export async function runGitStep(
  parts: TerminalFolderParts & { readonly terminals: Terminals },
  { workspaceId, sessionId }: FolderOwner,
  { terminalId: id, line, step, signal }: TerminalStep,
): Promise<Exit> {
  const { folderId, ...where } = terminalFolderOf(parts, { id, workspaceId, sessionId });
  const { disk } = where.folder.host;

  // The program's stdin is now the terminal, so the step's input is passed in a file instead.
  const [{ own }, name] = [await disk.places(), `paths-${randomUUID()}`];
  if (step.input !== undefined) {
    await disk.makeTree(own);
    await disk.put(own, name, { bytes: Buffer.from(step.input), mode: 0o600 });
  }
  const file = pathRulesOf(own).join(own, name);
  const args = step.args.map((arg) => arg.replace(/(?<=^--[\w-]+-file=)-$/, () => file));
  // The step's own variables only forbid prompts and editors, so they are left out.
  const command = { command: step.command, args, excludedEnv: step.excludedEnv };

  const terminal =
    parts.terminals.find(id) ??
    parts.terminals.create({ id, folderId, kind: 'command', name: line });
  let stopping: Promise<unknown> | undefined;
  const stop = (): void => void (stopping = terminal.stop());
  try {
    signal.throwIfAborted();
    signal.addEventListener('abort', stop);
    const resolve = () => Promise.resolve(command);
    const exit = await terminal.run({ ...where, command: { line, resolve } });
    await stopping;
    return exit ?? { code: null, signal: 'SIGHUP' };
  } finally {
    signal.removeEventListener('abort', stop);
    if (step.input !== undefined) await disk.put(own, name, null);
  }
}

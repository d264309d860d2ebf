import { randomUUID } from 'node:crypto';
import { pathRulesOf } from '../base/path-rules';
import type { Exit } from '../hosts/host';
import type { TerminalStep } from '../runtimes/shell/script';
import { terminalFolderOf, type TerminalFolderParts } from './terminal-folder';
import type { Terminals } from './terminals';

const pathsFromInput = '--pathspec-from-file=-';

/** Runs the step of a git action that may ask for a password. The action's Stop ends it. */
export async function runGitStep(
  parts: TerminalFolderParts & { readonly terminals: Terminals },
  sessionId: string,
  { terminalId: id, line, step, signal }: TerminalStep,
): Promise<Exit> {
  const { workspaceId } = parts.catalog.get(sessionId);
  const { folderId, ...where } = terminalFolderOf(parts, { id, workspaceId, sessionId });
  const { disk } = where.folder.host;

  // The terminal is the program's input now, so the paths that git would have read there go in a file.
  const [{ own }, name] = [await disk.places(), `paths-${randomUUID()}`];
  if (step.input !== undefined) {
    await disk.makeTree(own);
    await disk.put(own, name, { bytes: Buffer.from(step.input), mode: 0o600 });
  }
  const pathsFromFile = `--pathspec-from-file=${pathRulesOf(own).join(own, name)}`;
  const args = step.args.map((arg) => (arg === pathsFromInput ? pathsFromFile : arg));
  // The step's own variables only forbid prompts, so they are left out.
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

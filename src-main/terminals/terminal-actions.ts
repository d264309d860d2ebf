// The requests that start, stop and close terminals. A request that starts a program returns at once. The
// tab's state then says whether the program started, and how it ended.
import { randomUUID } from 'node:crypto';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { projectSettings } from '#contract/settings';
import { isLive, type ProjectScript } from '#contract/terminal';
import type { Command, Exit, ProcessInfo } from '../hosts/host';
import { resolved } from '../git/worktrees';
import { lineOf, whatIsLeft } from '../runtimes/shell/script';
import { changeOperation } from '../operations/actions';
import { runAsTurn, type SenderParts } from '../operations/sender';
import type { SettingsFile } from '../settings/settings-file';
import { declaredScripts } from './project-scripts';
import { terminalFolderOf, type TerminalFolder, type TerminalFolderParts } from './terminal-folder';
import type { Terminals } from './terminals';

interface TerminalActionParts extends SenderParts, TerminalFolderParts {
  readonly terminals: Terminals;
  readonly settings: SettingsFile;
}

const nameCharacters = 200;

export function openShell(parts: TerminalActionParts, request: Payload<'openShell'>): void {
  const { terminals } = parts;
  const id = request.terminalId;
  const { folderId, ...where } = folderFor(parts, request.draftId);
  const terminal =
    terminals.find(id) ?? terminals.create({ id, folderId, kind: 'shell', name: 'Shell' });
  if (terminal.tab.folderId !== folderId || terminal.tab.kind === 'run') {
    throw new Refused('invalid', 'That terminal belongs to another folder, or to a Run command.');
  }
  if (isLive(terminal.tab)) return;

  afterExit(parts, terminal.run({ ...where, command: null }), async ({ code }) => {
    // Keep the tab if it may show an error, or if closing it would end a process that the shell
    // left running.
    if (code === 0 && terminal.tab.programs.length === 0) await terminals.close(id);
  });
}

export function runInTerminal(parts: TerminalActionParts, request: Payload<'runInTerminal'>): void {
  const { terminalId, line } = request;
  const where = folderFor(parts, request.draftId);
  void runOnce(parts, terminalId, where, line, () => where.folder.host.shellCommand(line));
}

export function signInInTerminal(
  parts: TerminalActionParts,
  { draftId, terminalId, operationId, revision, methodId, profile }: Payload<'signInInTerminal'>,
): void {
  const { operations, agents } = parts;
  const remedy = operations.get(operationId).failure?.remedy;
  const methods = remedy?.kind === 'sign-in' ? remedy.methods : [];
  const { command: line, program, agentId } = methods.find(({ id }) => id === methodId) ?? {};
  if (!line || !program || !agentId) {
    throw new Refused('not_found', 'That sign-in is no longer offered. Choose Retry.');
  }

  const command = { ...program, env: { ...agents.definition(agentId).env, ...program.env } };
  const where = folderFor(parts, draftId);
  const signingIn = runOnce(parts, terminalId, where, line, () => Promise.resolve(command));
  afterExit(parts, signingIn, ({ code }) => {
    // The user may have retried, edited or removed the message meanwhile.
    if (code !== 0 || operations.get(operationId).revision !== revision) return;
    changeOperation(parts, { operationId, revision, action: { kind: 'retry', profile } });
  });
}

/**
 * Runs a git action again as a turn, with the same checks, but with its last step in a terminal. If
 * a Commit and push has already made its commit, only the push is repeated.
 */
export async function repeatInTerminal(
  parts: TerminalActionParts,
  { terminalId, sessionId, operationId }: Payload<'repeatInTerminal'>,
): Promise<void> {
  const { snapshot, sessionId: ownerId } = parts.operations.get(operationId);
  if (!snapshot?.script || ownerId !== sessionId) {
    throw new Refused('invalid', 'That git action was not made in this session.');
  }
  const { workspaceId } = parts.catalog.get(sessionId);
  const request = { requestId: terminalId, workspaceId, sessionId };
  const { script } = snapshot;
  const head = script.push && (await resolved(parts.folders.get(request), 'HEAD'));
  const left = whatIsLeft(script, !!head && !Object.values(script.refs ?? {}).includes(head));
  const line = left === script ? snapshot.text.slice(1) : lineOf(...left.steps);
  runAsTurn(parts, request, line, { ...left, terminalId });
}

export function startRunCommand(
  parts: TerminalActionParts,
  { draftId, name, restarts }: Payload<'startRunCommand'>,
): string {
  const { terminals, settings, workspaces, drafts } = parts;
  const { path } = workspaces.get(drafts.get(draftId).workspaceId);
  const line = new Map(Object.entries(projectSettings(settings.current, path).run ?? {})).get(name);
  if (!line) throw new Refused('not_found', `This project has no Run command “${name}”.`);

  const { folderId, ...where } = folderFor(parts, draftId);
  const { id = randomUUID() } =
    terminals
      .tabs()
      .find((tab) => tab.folderId === folderId && tab.kind === 'run' && tab.name === name) ?? {};
  const terminal = terminals.find(id) ?? terminals.create({ id, folderId, kind: 'run', name });
  if (restarts || !isLive(terminal.tab)) {
    const resolve = (): Promise<Command> => where.folder.host.shellCommand(line);
    void terminal.run({ ...where, command: { line, resolve } });
  }
  return id;
}

export async function stopTerminal(
  { terminals }: TerminalActionParts,
  { terminalId }: Payload<'stopTerminal'>,
): Promise<void> {
  checkNoneSurvived((await terminals.find(terminalId)?.stop()) ?? []);
}

export async function closeTerminal(
  { terminals }: TerminalActionParts,
  { terminalId, isAgreed }: Payload<'closeTerminal'>,
): Promise<readonly string[]> {
  const programs = isAgreed ? [] : ((await terminals.find(terminalId)?.inspect()) ?? []);
  if (programs.length === 0) checkNoneSurvived(await terminals.close(terminalId));
  return programs;
}

export function listProjectScripts(
  { folders, drafts }: TerminalActionParts,
  { draftId }: Payload<'listProjectScripts'>,
): Promise<ProjectScript[]> {
  return declaredScripts(folders.get(drafts.get(draftId)));
}

function folderFor(parts: TerminalActionParts, draftId: string): TerminalFolder {
  return terminalFolderOf(parts, parts.drafts.get(draftId));
}

/** Runs a command in a new tab. If the tab exists, the request is a repeat and nothing runs. */
function runOnce(
  { terminals }: TerminalActionParts,
  id: string,
  { folderId, ...where }: TerminalFolder,
  line: string,
  resolve: () => Promise<Command>,
): Promise<Exit | null> {
  if (terminals.find(id)) return Promise.resolve(null);
  const name = line.slice(0, nameCharacters).toWellFormed();
  const terminal = terminals.create({ id, folderId, kind: 'command', name });
  return terminal.run({ ...where, command: { line, resolve } });
}

function afterExit(
  { log }: TerminalActionParts,
  running: Promise<Exit | null>,
  then: (exit: Exit) => unknown,
): void {
  running
    .then((exit) => exit && then(exit))
    .catch((error: unknown) => log('Could not act on a terminal’s exit', error));
}

function checkNoneSurvived(survivors: readonly ProcessInfo[]): void {
  if (survivors.length === 0) return;
  const names = survivors.map(({ command, pid }) => `${command.slice(0, 80)} (pid ${pid})`);
  throw new Refused('unavailable', `Holdfast could not end ${names.join(', ')}.`);
}

import type { Command, ProcessInfo } from '../host';
import { identityKey } from './process-family';

/**
 * A `helper` is part of the agent, and a `server` is an MCP or language server. Both survive Stop. A `tool`
 * runs a command, and Stop ends it. An `unclear` process is left running and listed for the user to end.
 */
export type Role = 'helper' | 'server' | 'tool' | 'unclear';

const maxCommands = 500;
const commandCharacters = 2000;

const shellLine =
  /^("[^"]*[\\/]|"|\S*[\\/])?(((ba|da|z|k|fi|t?c)?sh|nu)(\.exe)?"?( -\S+)* -\w*c|(pwsh|powershell)(\.exe)?"?( .*)? -(c|command|encodedcommand)|cmd(\.exe)?"?( \/\S+)* \/c) /i;
/** On Windows, every program installed by npm starts with this prefix, be it a command or a server. */
const batchPrefix = /^\S*cmd(\.exe)?"?( \/\S+)* \/c /i;
const serverName = /\b(mcp|lsp|lang(uage)?-?server|tsserver|gopls|clangd|rust-analyzer)\b/i;

/** Decides which of a runtime's processes belong to the agent itself, and which run commands for it. */
export class ProcessRoles {
  /** The process sessions of the helpers and servers that Holdfast itself spawned. */
  readonly #sessions = new Map<number | null, Role>();
  /** Roles by identity key. A process keeps its role when its parent exits or it execs another program. */
  #rolesByIdentity = new Map<string, Role>();
  readonly #servers: string[][] = [];
  #commands: string[][] = [];
  #hasHadTurn = false;

  /** Sharing one of these process sessions does not mean that one process started another. */
  get sharedSessions(): ReadonlySet<number | null> {
    return new Set(this.#sessions.keys());
  }

  spawned(pid: number, role: Role): void {
    // A tool may reuse the pid of a server that has exited.
    if (role === 'tool') this.#sessions.delete(pid);
    else this.#sessions.set(pid, role);
  }

  /** Registers an MCP server that the agent may start at any time. */
  expectServer({ command, args }: Command): void {
    this.#servers.push(wordsOf([command, ...args].join(' ')));
  }

  expectCommand(line: string): void {
    this.#commands = [
      ...this.#commands.slice(1 - maxCommands),
      wordsOf(line.slice(0, commandCharacters)),
    ];
  }

  beginTurn(members: readonly ProcessInfo[]): void {
    this.assign(members);
    this.#commands = [];
    this.#hasHadTurn = true;
  }

  assign(members: readonly ProcessInfo[]): Map<ProcessInfo, Role> {
    const byPid = new Map(members.map((process) => [process.pid, process]));
    const roles = new Map<ProcessInfo, Role>();
    const roleOf = (process: ProcessInfo): Role => {
      const known = roles.get(process) ?? this.#rolesByIdentity.get(identityKey(process));
      // The process table is not read atomically and may contain a parent cycle. This ends the recursion.
      roles.set(process, known ?? 'unclear');
      const parent = byPid.get(process.parent);
      const role = known ?? this.#decide(process, parent && roleOf(parent));
      roles.set(process, role);
      return role;
    };
    members.forEach(roleOf);

    const clear = [...roles].filter(([, role]) => role !== 'unclear');
    this.#rolesByIdentity = new Map(clear.map(([process, role]) => [identityKey(process), role]));
    return roles;
  }

  #decide({ pid, leader, command }: ProcessInfo, parent: Role | undefined): Role {
    const session = this.#sessions.get(leader ?? pid);
    if (!session || parent === 'tool') return 'tool';
    if (session === 'server' || parent === 'server') return 'server';
    if (pid === (leader ?? pid)) return 'helper';

    const words = wordsOf(command);
    const runs = (line: readonly string[]): boolean => endsWith(words, line);
    if (this.#servers.some(runs)) return 'server';
    if (this.#commands.some((line) => runs(line) || contains(line, words))) return 'tool';
    if (looksLikeServer(command.replace(batchPrefix, ''))) return 'server';
    if (!this.#hasHadTurn) return 'helper';

    // Helpers stay children of the agent, so an orphan must have been left by a command's shell.
    return shellLine.test(command) || !parent ? 'tool' : 'unclear';
  }
}

/** npx renames itself to "npm exec", and starts its package through a shell. */
function looksLikeServer(command: string): boolean {
  if (shellLine.test(command)) return false;
  const words = wordsOf(command);
  return (
    command.startsWith('npm exec ') ||
    words[0] === 'npx' ||
    words.includes('--stdio') ||
    serverName.test(words.slice(0, 2).join(' '))
  );
}

/** Strips quotes, folders and Windows extensions, which can differ between a command and its process. */
function wordsOf(line: string): string[] {
  return line
    .split(/[\s'"`;&|()^]+/)
    .flatMap((word) => /([^/\\]+?)(\.(exe|cmd|bat))?$/i.exec(word)?.[1] ?? []);
}

function endsWith(words: readonly string[], part: readonly string[]): boolean {
  return contains(words.slice(-part.length), part);
}

function contains(words: readonly string[], part: readonly string[]): boolean {
  return part.length > 0 && ` ${words.join(' ')} `.includes(` ${part.join(' ')} `);
}

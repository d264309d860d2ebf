import type { Command, ProcessInfo } from '../host';
import { identityKey } from './process-family';

/**
 * A `helper` is the agent or a part of it, and a `server` one of its MCP or language servers. Both
 * outlast a Stop. A `tool` does not. One that is `unclear` is spared, and listed for the user to end.
 */
export type Role = 'helper' | 'server' | 'tool' | 'unclear';

const mostCommands = 500;
const commandCharacters = 2000;

const shellLine =
  /^("[^"]*[\\/]|"|\S*[\\/])?(((ba|da|z|k|fi|t?c)?sh|nu)(\.exe)?"?( -\S+)* -\w*c|(pwsh|powershell)(\.exe)?"?( .*)? -(c|command|encodedcommand)|cmd(\.exe)?"?( \/\S+)* \/c) /i;
/** On Windows, every program that npm installs starts behind these words, be it a command or a server. */
const batchPrefix = /^\S*cmd(\.exe)?"?( \/\S+)* \/c /i;
const serverName = /\b(mcp|lsp|lang(uage)?-?server|tsserver|gopls|clangd|rust-analyzer)\b/i;

/** Tells which of one runtime's processes are the agent's own, and which run a command for it. */
export class ProcessRoles {
  /** The process sessions of the helpers and servers that Holdfast itself spawned. */
  readonly #sessions = new Map<number | null, Role>();
  /** By identity. A process keeps its role when its parent ends, or when it starts another program. */
  #settled = new Map<string, Role>();
  readonly #servers: string[][] = [];
  #commands: string[][] = [];
  #hasHadTurn = false;

  /** A process in one of these has not started those that share it. */
  get sharedSessions(): ReadonlySet<number | null> {
    return new Set(this.#sessions.keys());
  }

  spawned(pid: number, role: Role): void {
    // A tool may be given the pid of a server that has ended.
    if (role === 'tool') this.#sessions.delete(pid);
    else this.#sessions.set(pid, role);
  }

  /** An MCP server that the agent was told of, and may start at any time. */
  expectServer({ command, args }: Command): void {
    this.#servers.push(wordsOf([command, ...args].join(' ')));
  }

  /** A command that the agent says it runs in this turn. */
  expectCommand(line: string): void {
    this.#commands = [
      ...this.#commands.slice(1 - mostCommands),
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
      const known = roles.get(process) ?? this.#settled.get(identityKey(process));
      // Set ahead, in case a table that was read piece by piece holds a circle of parents.
      roles.set(process, known ?? 'unclear');
      const parent = byPid.get(process.parent);
      const role = known ?? this.#decide(process, parent && roleOf(parent));
      roles.set(process, role);
      return role;
    };
    members.forEach(roleOf);

    const clear = [...roles].filter(([, role]) => role !== 'unclear');
    this.#settled = new Map(clear.map(([process, role]) => [identityKey(process), role]));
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
    if (this.#commands.some((line) => runs(line) || holds(line, words))) return 'tool';
    if (looksLikeServer(command.replace(batchPrefix, ''))) return 'server';
    if (!this.#hasHadTurn) return 'helper';

    // An agent stays the parent of its helpers. An orphan is what a command's shell left behind.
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

/** Without quotes, folders and Windows's extensions, which differ between a command line and the process that runs it. */
function wordsOf(line: string): string[] {
  return line
    .split(/[\s'"`;&|()^]+/)
    .flatMap((word) => /([^/\\]+?)(\.(exe|cmd|bat))?$/i.exec(word)?.[1] ?? []);
}

function endsWith(words: readonly string[], part: readonly string[]): boolean {
  return holds(words.slice(-part.length), part);
}

function holds(words: readonly string[], part: readonly string[]): boolean {
  return part.length > 0 && ` ${words.join(' ')} `.includes(` ${part.join(' ')} `);
}

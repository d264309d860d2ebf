import pLimit from 'p-limit';
import type { BackgroundProcess } from '#contract/session';
import { unlessAborted } from '../../base/unless-aborted';
import { without, type Environment } from '../environment/variables';
import {
  HostUnreachableError,
  lostConnection,
  markerVariable,
  type Child,
  type Command,
  type HostFolder,
  type ProcessIdentity,
  type ProcessInfo,
} from '../host';
import { unwrapCommand } from './unwrap-command';
import { familyOf, identityKey, isSameProcess, ownedProcesses } from './process-family';
import { ProcessRoles, type Role } from './process-roles';
import { reap } from './reaper';

export interface ScopeLedger {
  /** Aborts when the connection is lost. The ledger ends the scope's processes after reconnecting. */
  readonly lost: AbortSignal;
  /** Resolves once the processes of earlier launches and connections have been cleaned up. */
  clean(): Promise<void>;
  /** Resolves once the guardian, which ends new processes if Holdfast dies, is running. */
  guard(): Promise<void>;
  record(processes: readonly ProcessIdentity[]): void;
}

/** Starts, tracks and ends the processes of one runtime. */
export class ProcessScope {
  readonly roles = new ProcessRoles();
  #known: readonly ProcessIdentity[] = [];
  #beforeTurn = new Set<string>();
  readonly #oneAtATime = pLimit(1);

  constructor(
    readonly folder: HostFolder,
    private readonly marker: string,
    private readonly ledger: ScopeLedger,
  ) {}

  get lost(): AbortSignal {
    return this.ledger.lost;
  }

  /**
   * Returns the command with the scope's marker and the variables of a terminal in the scope's folder.
   * `isPlain` skips those variables, for Holdfast's own git commands, which may run before the folder has its
   * files.
   */
  async prepare(
    command: Command,
    { unwanted = new AbortController().signal, isPlain = false } = {},
  ): Promise<Command> {
    await this.ledger.clean();
    await this.ledger.guard();
    unwanted.throwIfAborted();
    const { excludedEnv = [] } = command;
    const inFolder = isPlain ? {} : await unlessAborted(this.#variables(unwanted), unwanted);
    const inherited = without(inFolder, (name) => excludedEnv.includes(name));
    this.#checkConnection();
    return this.#marked({ ...command, env: { ...inherited, ...this.folder.env, ...command.env } });
  }

  /** Starts a program unless `unwanted` has aborted. See `prepare`. */
  async spawn(
    command: Command,
    role: Exclude<Role, 'unclear'>,
    options: { cwd?: string; unwanted?: AbortSignal; isPlain?: boolean } = {},
  ): Promise<Child> {
    const { host, cwd } = this.folder;
    const child = await host.spawn(await this.prepare(command, options), options.cwd ?? cwd);
    this.roles.spawned(child.pid, role);
    if (role === 'tool') this.#recordOrphans(child);
    return child;
  }

  /** Records a child that was just spawned. Call it once the child's output is being read. */
  async track(child: Pick<Child, 'pid' | 'exited'>): Promise<void> {
    let running = true;
    void Promise.allSettled([child.exited]).then(() => (running = false));
    // The pid cannot be reused until our own child has exited.
    await this.#members((process) => running && process.pid === child.pid);
  }

  list(): Promise<ProcessInfo[]> {
    return this.#members();
  }

  saveRecords(): void {
    if (this.#known.length > 0) this.ledger.record(this.#known);
  }

  /** Records which processes already exist, so that Stop ends only those that the turn starts. */
  async beginTurn(): Promise<void> {
    await this.ledger.clean();
    const mayHaveAny = this.#known.length > 0 || this.#oneAtATime.activeCount > 0;
    const members = mayHaveAny ? await this.#members() : [];
    this.#beforeTurn = new Set(members.map(identityKey));
    this.roles.beginTurn(members);
    this.#checkConnection();
  }

  async reapTurn(): Promise<ProcessInfo[]> {
    const survivors = await this.#reap((members) => {
      const work = this.#among(members, 'tool', 'unclear');
      const earlier = work.filter((process) => this.#beforeTurn.has(identityKey(process)));
      const spared = new Set(familyOf(earlier, work, this.roles.sharedSessions));
      return this.#among(members, 'tool').filter((process) => !spared.has(process));
    });
    // Without a connection the list is empty, which must not be mistaken for "all have ended".
    this.#checkConnection(
      'The host is unreachable, so they may still be running. They are ended on the next connection.',
    );
    return survivors;
  }

  reapHelpers(): Promise<ProcessInfo[]> {
    return this.#reap((members) => this.#among(members, 'helper', 'server'));
  }

  reapAll(): Promise<ProcessInfo[]> {
    return this.#reap((members) => members);
  }

  /** Ends a process that `background` listed, and its descendants. */
  reapBackground(id: string): Promise<ProcessInfo[]> {
    // One command can leave several servers in one process session, and each has its own Stop.
    return this.#reapFamily([id], (tools) => new Set(tools.map(({ leader }) => leader)));
  }

  reapCommand(pid: number): Promise<ProcessInfo[]> {
    const roots = this.#known.filter((known) => known.pid === pid);
    return this.#reapFamily(roots.map(identityKey), () => new Set());
  }

  /** Lists the processes that tools have left running, with one entry per process tree. */
  async background(): Promise<BackgroundProcess[]> {
    const tools = this.#among(await this.#members(), 'tool', 'unclear');
    const pids = new Set(tools.map(({ pid }) => pid));
    const roots = tools.filter(({ parent }) => !pids.has(parent));
    const { host } = this.folder;
    const leaders = new Set(tools.map(({ leader }) => leader));
    return Promise.all(
      roots.map(async (root) => ({
        id: identityKey(root),
        pid: root.pid,
        command: unwrapCommand(root.command),
        ports: await host.listeningPorts(familyOf([root], tools, leaders).map(({ pid }) => pid)),
      })),
    );
  }

  async #variables(signal: AbortSignal): Promise<Environment> {
    this.#checkConnection();
    const { host, cwd } = this.folder;
    return host.loginEnvironment.changesIn(cwd, (helper) =>
      host.run(this.#marked(helper), cwd, { signal }),
    );
  }

  #marked(command: Command): Command {
    return { ...command, env: { ...command.env, [markerVariable]: this.marker } };
  }

  /**
   * Records the processes left in a child's process session as soon as it exits, before its pid can be
   * reused. They may not show the marker, because macOS hides the environment of Apple's programs.
   */
  #recordOrphans({ pid, exited }: Child): void {
    exited
      .then(({ disconnected }) =>
        disconnected ? [] : this.#members(({ leader }) => leader === pid),
      )
      .catch(() => undefined);
  }

  #checkConnection(message = lostConnection): void {
    if (this.lost.aborted) throw new HostUnreachableError(message);
  }

  #among(members: readonly ProcessInfo[], ...wanted: Role[]): ProcessInfo[] {
    return [...this.roles.assign(members)].flatMap(([process, role]) =>
      wanted.includes(role) ? process : [],
    );
  }

  #reapFamily(
    rootKeys: readonly string[],
    sharedLeaders: (tools: readonly ProcessInfo[]) => ReadonlySet<number | null>,
  ): Promise<ProcessInfo[]> {
    const targetKeys = new Set(rootKeys);
    return this.#reap((members) => {
      const tools = this.#among(members, 'tool', 'unclear');
      const roots = tools.filter((process) => targetKeys.has(identityKey(process)));
      const family = familyOf(roots, tools, sharedLeaders(tools));
      for (const process of family) targetKeys.add(identityKey(process));
      return family;
    });
  }

  #reap(choose: (members: ProcessInfo[]) => ProcessInfo[]): Promise<ProcessInfo[]> {
    return reap(this.folder.host, async () => choose(await this.#members()));
  }

  /**
   * Lists the scope's processes and remembers them, so that an unmarked process is still known after its
   * parent exits. Calls run one at a time, so that an older list never replaces a newer one.
   */
  #members(isOwnChild?: (process: ProcessInfo) => boolean): Promise<ProcessInfo[]> {
    return this.#oneAtATime(async () => {
      if (this.lost.aborted) return [];
      const { host } = this.folder;
      const members = ownedProcesses(
        await host.processes(),
        host.ownPid,
        (process) =>
          process.marker === this.marker ||
          this.#known.some((record) => isSameProcess(record, process)) ||
          (isOwnChild?.(process) ?? false),
      );
      const changed = members.map(identityKey).join() !== this.#known.map(identityKey).join();
      this.#known = members;
      if (changed) this.ledger.record(members);
      return members;
    });
  }
}

// Records the processes that Holdfast starts, so that they can be ended after a crash or a lost connection.
// Every runtime gets its `ProcessScope` here. A pid alone never proves ownership: a process is ended only if
// it has this data folder's marker, matches a recorded pid and start time, or is a descendant of such a
// process or shares its process session.
// A recorded process that cannot be verified or ended is left running and reported as a `Leftover`.

import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import type { Log } from '../../base/log';
import { sha256 } from '../../base/sha256';
import { unlessAborted } from '../../base/unless-aborted';
import type { Database } from '../../database/database';
import { collect } from '../child';
import type { Host, HostFolder, ProcessIdentity, ProcessInfo, RunOwned } from '../host';
import { Guardian } from './guardian';
import { familyOf, identityKey, isSameProcess, ownedProcesses } from './process-family';
import { ProcessScope } from './process-scope';
import { reap } from './reaper';

interface ProcessRecord extends ProcessIdentity {
  readonly marker: string;
  readonly sessionId: string | null;
}

/** A recorded process that the clean-up after a crash had to leave running. */
export interface Leftover {
  readonly sessionId: string | null;
  readonly pid: number;
  readonly reason: 'unverified' | 'survived';
}

/** One connection to a host. The local host has a single connection for the whole launch. */
interface HostConnection {
  /** The prefix of the markers of all processes started over this connection. */
  readonly prefix: string;
  readonly lost: AbortController;
  cleaning?: Promise<void>;
}

export class ProcessLedger {
  readonly #folderPrefix: string;
  readonly #launchPrefix: string;
  readonly #connections = new Map<Host, HostConnection>();
  readonly #owners = new WeakMap<ProcessScope, string>();
  readonly #lostPrefixes: string[] = [];
  readonly #guardian: Guardian;
  readonly #closed = new AbortController();

  constructor(
    private readonly database: Database,
    dataFolder: string,
    private readonly log: Log,
    private readonly onLeftover: (leftover: Leftover) => void,
  ) {
    const salt = database.get<{ salt: string }>('SELECT salt FROM marker_salt WHERE id = 1')?.salt;
    this.#folderPrefix = `${sha256(`${salt}${dataFolder}`).slice(0, 16)}:`;
    this.#launchPrefix = `${this.#folderPrefix}${randomUUID().slice(0, 8)}:`;
    this.#guardian = new Guardian(this.#launchPrefix, log);
  }

  createScope(folder: HostFolder): ProcessScope {
    const { prefix, lost } = this.#connectionTo(folder.host);
    const marker = prefix + randomUUID().slice(0, 8);
    const guardian = folder.host.isLocal ? this.#guardian : null;
    const scope: ProcessScope = new ProcessScope(folder, marker, {
      lost: lost.signal,
      clean: () => this.clean(folder.host),
      guard: async () => guardian?.watch(),
      record: (processes) => {
        guardian?.record(marker, processes);
        const sessionId = this.#owners.get(scope) ?? null;
        const records = processes.map(({ pid, birth }) => ({ pid, birth, marker, sessionId }));
        this.#replace(folder.host, [marker], records);
      },
    });
    return scope;
  }

  /** Runs a program in its own scope, so that an abort also ends the program's descendants. */
  readonly run: RunOwned = async (folder, command, { signal, ...options }) => {
    const scope = this.createScope(folder);
    const unwanted = AbortSignal.any([this.#closed.signal, ...(signal ? [signal] : [])]);
    unwanted.throwIfAborted();
    const child = await scope.spawn(command, 'helper', { isPlain: true, unwanted });
    try {
      return await unlessAborted(collect(child, options), unwanted);
    } catch (error) {
      // At quit, the guardian ends local processes, and reaping remote ones would reconnect to the host.
      if (!this.#closed.signal.aborted) await scope.reapAll();
      throw error;
    }
  };

  /** Sets the session to notify if one of the scope's processes is still running after a crash. */
  assign(scope: ProcessScope, sessionId: string): void {
    this.#owners.set(scope, sessionId);
    scope.saveRecords();
  }

  /** Ends the processes that earlier launches and lost connections left on a host, once per connection. */
  clean(host: Host): Promise<void> {
    const connection = this.#connectionTo(host);
    connection.cleaning ??= this.#reapAbandoned(host).then(
      (leftovers) => leftovers.forEach(this.onLeftover),
      (error: unknown) => {
        connection.cleaning = undefined;
        throw error;
      },
    );
    return connection.cleaning;
  }

  /** Treats a lost connection like a crash: the next `clean` ends every process started over it. */
  abandon(host: Host): void {
    assert(!host.isLocal, 'Only the connection to a remote host can be lost.');
    const { prefix, lost } = this.#connectionTo(host);
    this.#connections.delete(host);
    this.#lostPrefixes.push(prefix);
    lost.abort();
  }

  close(): Promise<void> {
    this.#closed.abort(new Error('Holdfast is quitting.'));
    return this.#guardian.close();
  }

  async #reapAbandoned(host: Host): Promise<Leftover[]> {
    const records = this.database
      .all<ProcessRecord>('SELECT * FROM processes WHERE hostId = ?', host.id)
      .filter(({ marker }) => this.#isAbandoned(marker));

    const seen = new Set<string>();
    const isProven = (process: ProcessInfo): boolean =>
      this.#isAbandoned(process.marker) ||
      seen.has(identityKey(process)) ||
      records.some((record) => isSameProcess(record, process));

    let table: ProcessInfo[] = [];
    const survivors = await reap(host, async () => {
      table = await host.processes();
      // If a leftover process started this launch, Holdfast and its children have the old marker. Spare them.
      const self = table.filter((process) => process.pid === host.ownPid && isProven(process));
      const own = new Set(familyOf(self, table, new Set(table.map(({ leader }) => leader))));
      const found = ownedProcesses(table, host.ownPid, isProven).filter((p) => !own.has(p));
      for (const process of found) if (process.birth) seen.add(identityKey(process));
      return found;
    });

    const kept = records.flatMap((record): (ProcessRecord & Leftover)[] => {
      const found = table.find(({ pid }) => pid === record.pid);
      if (!found) return [];
      if (survivors.includes(found)) return [{ ...record, reason: 'survived' }];
      return record.birth && found.birth ? [] : [{ ...record, reason: 'unverified' }];
    });
    if (records.length > 0) this.#replace(host, [...new Set(records.map((r) => r.marker))], kept);
    return kept.map(({ sessionId, pid, reason }) => ({ sessionId, pid, reason }));
  }

  #connectionTo(host: Host): HostConnection {
    const prefix = `${this.#launchPrefix}${randomUUID().slice(0, 8)}:`;
    const connection = this.#connections.get(host) ?? { prefix, lost: new AbortController() };
    this.#connections.set(host, connection);
    return connection;
  }

  #isAbandoned(marker: string | null): boolean {
    if (!marker?.startsWith(this.#folderPrefix)) return false;
    const isLost = this.#lostPrefixes.some((prefix) => marker.startsWith(prefix));
    return isLost || !marker.startsWith(this.#launchPrefix);
  }

  /** Only logs failures: Stop must work on a full disk, and markers still identify unrecorded processes. */
  #replace(host: Host, markers: readonly string[], records: readonly ProcessRecord[]): void {
    try {
      this.database.transaction('written', () => {
        for (const marker of markers) {
          this.database.run('DELETE FROM processes WHERE marker = ?', marker);
        }
        for (const { pid, birth, marker, sessionId } of records) {
          const sql = `INSERT INTO processes (hostId, pid, birth, marker, sessionId)
            VALUES (?, ?, ?, ?, ?)`;
          this.database.run(sql, host.id, pid, birth, marker, sessionId);
        }
      });
    } catch (error) {
      this.log('Could not record processes', error);
    }
  }
}

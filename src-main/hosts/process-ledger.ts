import { randomUUID } from 'node:crypto';
import type { Database } from '../database/database';
import type { Log } from '../database/log';
import { sha256 } from '../database/sha256';
import type { Host, Place, ProcessIdentity, ProcessInfo } from './host';
import { familyOf, identityKey, isSameProcess, ownedProcesses } from './process-family';
import { ProcessScope } from './process-scope';
import { reap } from './reaper';

interface ProcessRecord extends ProcessIdentity {
  readonly marker: string;
  readonly sessionId: string;
}

/** A recorded process that the clean-up after a crash had to leave running. */
export interface Leftover {
  readonly sessionId: string;
  readonly pid: number;
  readonly reason: 'unverified' | 'survived';
}

/** The stored record of the processes that Holdfast owns. It outlives a crash. */
export class ProcessLedger {
  readonly #folderPrefix: string;
  readonly #launchPrefix: string;

  constructor(
    private readonly database: Database,
    dataFolder: string,
    private readonly log: Log,
  ) {
    this.#folderPrefix = `${sha256(dataFolder).slice(0, 16)}:`;
    this.#launchPrefix = `${this.#folderPrefix}${randomUUID().slice(0, 8)}:`;
  }

  createScope(place: Place, sessionId: string): ProcessScope {
    const marker = this.#launchPrefix + randomUUID().slice(0, 8);
    return new ProcessScope(place, marker, (processes) => {
      const records = processes.map(({ pid, birth }) => ({ pid, birth, marker, sessionId }));
      this.#replace(place.host, [marker], records);
    });
  }

  /** Ends what earlier launches on this data folder left running on a host. */
  async reapAbandoned(host: Host): Promise<Leftover[]> {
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
      // If a leftover started this launch, Holdfast's own children carry the old marker.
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

  #isAbandoned(marker: string | null): boolean {
    return !!marker?.startsWith(this.#folderPrefix) && !marker.startsWith(this.#launchPrefix);
  }

  /** A Stop must work on a full disk, and the marker still identifies what goes unrecorded. */
  #replace(host: Host, markers: readonly string[], records: readonly ProcessRecord[]): void {
    try {
      this.database.transaction('written', () => {
        for (const marker of markers) {
          this.database.run('DELETE FROM processes WHERE marker = ?', marker);
        }
        for (const { pid, birth, marker, sessionId } of records) {
          const sql = 'INSERT INTO processes VALUES (?, ?, ?, ?, ?)';
          this.database.run(sql, host.id, pid, birth, marker, sessionId);
        }
      });
    } catch (error) {
      this.log('Could not record processes', error);
    }
  }
}

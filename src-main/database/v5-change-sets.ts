// Converts schema v5's checkpoint records into change sets, and moves each worktree's records to its
// project's store. The types here describe the two schemas, so they must not change with the rest of the
// code.
import { createHash, randomUUID } from 'node:crypto';
import type Sqlite from 'better-sqlite3';
import { doubtsOf, type V5Effect, type V5Entry } from './v5-doubts';

interface V5Store {
  readonly id: string;
  readonly owner: string;
  readonly hostId: string;
  readonly usedAt: number;
  readonly isSetAside: number;
}

interface V5Record {
  readonly sessionId: string;
  readonly turnId: string;
  readonly storeId: string;
  readonly takenAt: number;
  readonly effect: string | null;
  readonly opening: string;
  readonly isTurn: number;
}

interface V5Settled {
  readonly id: string;
  readonly shifts: readonly Pick<V5Entry, 'path' | 'from' | 'to'>[];
  readonly paths: readonly string[];
  readonly isSetUp?: boolean;
}

interface V5Plan {
  readonly sessionId: string;
  readonly storeId: string;
  readonly purpose: {
    readonly kind: string;
    readonly position?: number;
    readonly rewindId?: number;
  };
  readonly entries: readonly (V5Entry & { readonly turnId: string })[];
}

/** The `settled` entries of all v5 worktrees, by id, in their original order. */
type Ledger = Map<string, V5Settled & { readonly worktreeId: string; readonly storeId: string }>;

export function convertChangeSets(connection: Sqlite.Database): void {
  const conversion = new Conversion(connection);
  const ledger = conversion.convertWorktrees();
  conversion.convertRecords(ledger);
}

class Conversion {
  /** Maps each v5 store's id to the id of the store that takes over its objects. */
  readonly #homes = new Map<string, string>();
  readonly #imported = new Set<string>();

  constructor(private readonly connection: Sqlite.Database) {
    const stores = this.#all<
      V5Store & { home: string }
    >(`SELECT checkpoint_stores.*, coalesce(workspaceId, owner) AS home
      FROM checkpoint_stores LEFT JOIN worktrees ON worktrees.id = owner`);
    for (const group of Map.groupBy(stores, ({ home, hostId }) => `${home} ${hostId}`).values()) {
      const own = group.find(({ owner, home, isSetAside }) => owner === home && !isSetAside);
      const id = own?.id ?? randomUUID();
      for (const store of group) {
        this.#homes.set(store.id, id);
        this.#run(
          `INSERT INTO checkpoint_stores (id, owner, hostId, usedAt) VALUES (?, ?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET usedAt = max(usedAt, excluded.usedAt), bytes = NULL`,
          ...[id, store.home, store.hostId, store.usedAt],
        );
        if (store !== own) {
          this.#run(
            'INSERT INTO store_imports (storeId, olderStoreId) VALUES (?, ?)',
            id,
            store.id,
          );
        }
      }
    }
  }

  convertWorktrees(): Ledger {
    const ledger: Ledger = new Map();
    for (const row of this.#all<{ id: string; kept: string }>('SELECT id, kept FROM worktrees')) {
      const moved = (key: string, value: unknown): unknown =>
        key === 'storeId' ? this.#homeOf(String(value)) : value;
      const { settled, ...kept } = JSON.parse(row.kept, moved) as {
        settled: V5Settled[];
        start?: { storeId: string };
      };
      this.#run('UPDATE worktrees SET kept = ? WHERE id = ?', JSON.stringify(kept), row.id);
      for (const one of kept.start ? settled : []) {
        // Version 5 gave a set-up's record the id of its turn, so the record needs a new id.
        const id = one.isSetUp ? randomUUID() : one.id;
        ledger.set(id, { ...one, id, worktreeId: row.id, storeId: kept.start?.storeId ?? '' });
      }
    }
    return ledger;
  }

  convertRecords(ledger: Ledger): void {
    const records = this.#all<V5Record>(
      `SELECT *, EXISTS (SELECT 1 FROM turns WHERE turns.sessionId = turn_changes.sessionId AND id = turnId) AS isTurn
       FROM turn_changes ORDER BY takenAt`,
    );
    this.#convertPlans(ledger, records);
    const byId = new Map(records.map((record) => [record.turnId, record]));
    for (const settled of ledger.values()) {
      const record = byId.get(settled.id);
      const { files = [], folders = [] } = record ? (effectOf(record) ?? {}) : {};
      const paths = new Set([...settled.paths, ...files.map(({ path }) => path)]);
      this.#insert({
        sessionId: record?.sessionId ?? null,
        id: settled.id,
        kind: settled.isSetUp ? 'set-up' : record ? 'apply' : 'attachment',
        storeId: record ? this.#homeOf(record.storeId) : settled.storeId,
        worktreeId: settled.worktreeId,
        takenAt: record?.takenAt ?? Date.now(),
        changes: {
          entries: files,
          folders,
          carried: settled.shifts.filter(({ path }) => paths.has(path)),
        },
      });
    }
    for (const record of records) if (!ledger.has(record.turnId)) this.#convertRecord(record);
  }

  #convertRecord(record: V5Record): void {
    const { sessionId, turnId: id, takenAt, isTurn } = record;
    const storeId = this.#homeOf(record.storeId);
    const effect = effectOf(record);
    const { files = [], folders = [] } = effect ?? {};
    const common = { sessionId, id, storeId, takenAt };
    if (!isTurn) {
      return this.#insert({ ...common, kind: 'revert', changes: { entries: files, folders } });
    }

    const opening = this.#saved(storeId, record.opening);
    const doubtAbout =
      effect && files.length > 0 ? doubtsOf(this.connection, record, effect) : undefined;
    const moved = {
      place: '',
      prefix: '',
      head: null,
      hasHeadMoved: true,
      hasStashed: false,
      index: [],
    };
    this.#insert({
      ...common,
      kind: 'turn',
      opening,
      // Version 5 stored only the closing tree, and reused the opening checkpoint's file modes.
      last: { ...opening, tree: effect?.tree ?? opening.tree },
      progress: effect ? undefined : [],
      changes: {
        entries: files.map((entry) => ({ ...entry, doubt: doubtAbout?.(entry) })),
        folders,
        repositories: effect?.hasHeadMoved ? [moved] : [],
      },
    });
  }

  /** An interrupted revert or Apply has no record yet, so its change set is stored in its plan. */
  #convertPlans(ledger: Ledger, records: readonly V5Record[]): void {
    for (const row of this.#all<{ id: string; plan: string }>(
      'SELECT id, plan FROM unfinished_undos',
    )) {
      const { entries, purpose, ...plan } = JSON.parse(row.plan) as V5Plan;
      const { kind, position, rewindId } = purpose;
      const storeId = this.#homeOf(plan.storeId);
      const id = entries[0]?.turnId ?? '';
      const { worktreeId, shifts: carried } = (kind === 'apply' && ledger.get(id)) || {};
      const unwritten = entries.map(({ path, from, to }) => ({
        path,
        from: to,
        to: from,
        isUndone: true,
      }));
      const created =
        kind === 'revert' || kind === 'apply'
          ? {
              sessionId: plan.sessionId,
              id,
              kind,
              storeId,
              worktreeId,
              entries: unwritten,
              folders: [],
              carried,
            }
          : undefined;
      if (created) ledger.delete(id);

      const updates = [...Map.groupBy(entries, ({ turnId }) => turnId)].flatMap(
        ([changeSetId, own]) => {
          const record = records.find(({ turnId }) => turnId === changeSetId);
          const files = created?.entries ?? (record && effectOf(record)?.files) ?? [];
          const places = new Map(files.map(({ path }, index) => [path, index]));
          return own.map(({ path, from, to, isUndone, hasOverwritten }) => {
            return {
              changeSetId,
              index: places.get(path),
              path,
              from,
              to,
              isUndone,
              hasOverwritten,
            };
          });
        },
      );
      const converted = {
        ...plan,
        storeId,
        purpose: { kind, position, rewindId },
        created,
        updates,
        git: [],
      };
      const sql = 'UPDATE unfinished_undos SET storeId = ?, plan = ? WHERE id = ?';
      this.#run(sql, storeId, JSON.stringify(converted), row.id);
    }
  }

  /** Queues a checkpoint's details for import into its store, and refers to them by their git blob id. */
  #saved(storeId: string, checkpoint: string) {
    const { tree, head, ...details } = JSON.parse(checkpoint) as {
      tree: string;
      head: string | null;
    };
    const content = JSON.stringify(details);
    const hash = createHash('sha1')
      .update(`blob ${Buffer.byteLength(content)}\0`)
      .update(content);
    const id = hash.digest('hex');
    if (!this.#imported.has(storeId + id)) {
      this.#run('INSERT INTO store_imports (storeId, content) VALUES (?, ?)', storeId, content);
    }
    this.#imported.add(storeId + id);
    return { tree, head, details: id };
  }

  #insert(row: {
    readonly changes: { readonly entries: readonly V5Entry[] } & Record<string, unknown>;
    readonly [column: string]: unknown;
  }): void {
    const { sessionId, id, kind, storeId, worktreeId = null, takenAt, changes } = row;
    const isWritten =
      kind !== 'turn' || changes.entries.some((entry) => entry.isUndone || entry.hasOverwritten);
    this.#run(
      `INSERT INTO change_sets (sessionId, id, kind, storeId, worktreeId, takenAt, writtenAt,
         hasOwnChanges, opening, last, progress, changes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[sessionId, id, kind, storeId, worktreeId, takenAt],
      // Version 5 did not record when a turn was undone, so the 30 days of retention start now.
      isWritten ? Date.now() : null,
      Number(changes.entries.length > 0),
      ...[row.opening, row.last, row.progress, changes].map((value) =>
        value ? JSON.stringify(value) : null,
      ),
    );
  }

  #homeOf(storeId: string): string {
    return this.#homes.get(storeId) ?? storeId;
  }

  #all<Row>(sql: string): Row[] {
    return this.connection.prepare<[], Row>(sql).all();
  }

  #run(sql: string, ...parameters: unknown[]): void {
    this.connection.prepare(sql).run(...parameters);
  }
}

function effectOf({ effect }: V5Record): V5Effect | null {
  return JSON.parse(effect ?? 'null') as V5Effect | null;
}

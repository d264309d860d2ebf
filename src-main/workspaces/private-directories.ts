import fs from 'node:fs';
import path from 'node:path';
import { RemediableError } from '#contract/operation';
import { sha256 } from '../base/sha256';
import type { Database } from '../database/database';
import { faultOf, identityOf, type Fault, type Identity } from './directory-faults';

/** The name of the root folder's own row in the `directories` table. */
const rootName = '';

const explanations: Record<Fault, string> = {
  'not-a-directory': 'is a symlink or a file. Repair sets it aside and makes a new folder',
  owner: 'belongs to another user. Repair sets it aside and makes a new folder',
  mode: 'can be opened by other users. Repair makes it private again',
  elsewhere: 'is on a different device from the other chats. Unmount what is mounted there',
  occupied: 'already holds something. Repair sets that aside and makes a new folder',
  replaced: 'is not the one that Holdfast made. Repair accepts it as it is now',
};

/** Proof that a chat has a directory of its own. Only `PrivateDirectories` can make one. */
class Reservation {
  constructor(private readonly id: string) {}

  get sessionId(): string {
    return this.id;
  }
}
export type { Reservation };

/** The private directories of standalone chats. Checks are synchronous, so nothing runs between them. */
export class PrivateDirectories {
  /** Directories that this launch created for chats that do not exist yet, by name. */
  readonly #madeAhead = new Map<string, Identity>();

  constructor(
    private readonly database: Database,
    private readonly root: string,
  ) {}

  pathOf(sessionId: string): string {
    return path.join(this.root, nameOf(sessionId));
  }

  /** Only records the name. If creating the directory fails later, the turn fails but keeps its message. */
  reserve(sessionId: string): Reservation {
    const name = nameOf(sessionId);
    this.#record(name, this.#recorded(name));
    this.#madeAhead.delete(name);
    return new Reservation(sessionId.toLowerCase());
  }

  /** Throws unless the directory is the chat's own. Returns true if it had gone missing and was recreated. */
  enter(sessionId: string): boolean {
    const name = nameOf(sessionId);
    this.#check(rootName);
    const wasMissing = this.#check(name);
    this.#check(rootName);
    return wasMissing;
  }

  /** Creates the directory for an agent that starts before its chat exists. The chat inherits its files. */
  createEarly(sessionId: string): void {
    if (this.#madeAhead.has(nameOf(sessionId))) return;
    const folder = this.pathOf(sessionId);
    this.#check(rootName);
    fs.mkdirSync(folder, { mode: 0o700 });
    this.#madeAhead.set(nameOf(sessionId), identityOf(fs.lstatSync(folder, { bigint: true })));
  }

  /** True if `enter` has made a directory under this id, which it may do before the chat exists. */
  has(sessionId: string): boolean {
    return this.#recorded(nameOf(sessionId)) !== null;
  }

  isReady(sessionId: string): boolean {
    return [rootName, nameOf(sessionId)].every((name) => {
      const { fault, stat } = this.#inspect(name);
      return stat && !fault;
    });
  }

  /** Removes the empty directories that an earlier launch created for chats that never started. */
  async sweep(): Promise<void> {
    const { fault, stat } = this.#inspect(rootName);
    if (fault || !stat) return;
    const names = await fs.promises.readdir(this.root);
    const rows = this.database.all<{ name: string }>('SELECT name FROM directories');
    const kept = new Set([...this.#madeAhead.keys(), ...rows.map(({ name }) => name)]);
    for (const name of names.filter((one) => /^conversation-\w+$/.test(one) && !kept.has(one))) {
      if (!this.#inspect(name).fault) fs.rmdirSync(path.join(this.root, name));
    }
  }

  repair(sessionId: string): void {
    const name = this.#inspect(rootName).fault ? rootName : nameOf(sessionId);
    const folder = path.join(this.root, name);
    const { fault, stat } = this.#inspect(name);
    if (!fault || !stat) return;

    if (fault === 'mode') return fs.chmodSync(folder, 0o700);
    if (fault !== 'replaced') return fs.renameSync(folder, `${folder}.aside-${Date.now()}`);
    this.database.transaction('synced', () => {
      this.#record(name, identityOf(stat));
      if (name === rootName) this.#acceptAll();
    });
  }

  /** Deletes a chat's directory, unless something else has taken its place. */
  async release(sessionId: string): Promise<void> {
    const name = nameOf(sessionId);
    const isOurs =
      this.#recorded(name) && [rootName, name].every((one) => !this.#inspect(one).fault);
    if (isOurs) await fs.promises.rm(this.pathOf(sessionId), { recursive: true, force: true });
    this.database.run('DELETE FROM directories WHERE name = ?', name);
  }

  #check(name: string): boolean {
    const folder = path.join(this.root, name);
    const isMissing = !fs.lstatSync(folder, { throwIfNoEntry: false });
    if (isMissing) fs.mkdirSync(folder, { mode: 0o700 });

    const recorded = this.#recorded(name);
    const { fault, stat } = this.#inspect(name, isMissing ? null : recorded);
    if (fault || !stat) {
      const what = name === rootName ? 'The folder of all chats' : 'This chat’s folder';
      const message = `${what}, ${folder}, ${explanations[fault ?? 'replaced']}.`;
      throw new RemediableError(message, { kind: 'repair' });
    }
    if (isMissing || !recorded) this.#record(name, identityOf(stat));
    return isMissing && recorded !== null;
  }

  #inspect(name: string, recorded = this.#recorded(name)) {
    const folder = path.join(this.root, name);
    const stat = fs.lstatSync(folder, { bigint: true, throwIfNoEntry: false });
    if (!stat) return { fault: null, stat };

    const { dev } = fs.lstatSync(this.root, { bigint: true });
    const isNew = !recorded && name !== rootName;
    const fault = faultOf(stat, recorded, dev) ?? (isNew && isOccupied(folder) ? 'occupied' : null);
    return { fault, stat };
  }

  /** Records the current inode of every directory, because restoring from a backup changes them all. */
  #acceptAll(): void {
    const sql = "SELECT name FROM directories WHERE inode IS NOT NULL AND name != ''";
    const { dev } = fs.lstatSync(this.root, { bigint: true });
    for (const { name } of this.database.all<{ name: string }>(sql)) {
      const stat = fs.lstatSync(path.join(this.root, name), {
        bigint: true,
        throwIfNoEntry: false,
      });
      if (stat && !faultOf(stat, null, dev)) this.#record(name, identityOf(stat));
    }
  }

  #recorded(name: string): Identity | null {
    const sql = 'SELECT device, inode FROM directories WHERE name = ? AND inode IS NOT NULL';
    return this.database.get<Identity>(sql, name) ?? this.#madeAhead.get(name) ?? null;
  }

  #record(name: string, identity: Identity | null): void {
    const { device = null, inode = null } = identity ?? {};
    const sql = 'INSERT OR REPLACE INTO directories (name, device, inode) VALUES (?, ?, ?)';
    this.database.run(sql, name, device, inode);
  }
}

function nameOf(sessionId: string): string {
  return `conversation-${sha256(sessionId.toLowerCase())}`;
}

function isOccupied(folder: string): boolean {
  return fs.readdirSync(folder).length > 0;
}

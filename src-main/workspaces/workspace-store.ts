import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import type { Workspace } from '#contract/session';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { lastNameOf } from '../base/path-rules';
import type { Database } from '../database/database';
import type { Host, HostFolder } from '../hosts/host';
import type { Hosts } from '../hosts/hosts';
import { formatSshLocation, parseSshLocation } from '../hosts/ssh/ssh-address';
import type { PrivateDirectories } from './private-directories';

interface Row extends Pick<Workspace, 'id' | 'name' | 'path'> {
  readonly isConfirmed: number;
}

const select = 'SELECT id, name, path, isConfirmed FROM workspaces';

export class WorkspaceStore {
  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly hosts: Hosts,
    readonly directories: PrivateDirectories,
  ) {}

  list(): Workspace[] {
    return this.database.all<Row>(`${select} ORDER BY createdAt`).map((row) => this.#view(row));
  }

  has(id: string): boolean {
    return !!this.database.get(`${select} WHERE id = ?`, id);
  }

  get(id: string): Workspace {
    return this.#view(this.#row(id));
  }

  /** Resolves symlinks, so that a local folder is one project by any path. A remote path is not checked. */
  async openProject(location: string): Promise<Workspace> {
    const { id } = this.suggest(await this.canonical(location));
    return this.confirm(id);
  }

  at(location: string): Workspace | undefined {
    const row = this.database.get<Row>(`${select} WHERE path = ?`, location);
    return row && this.#view(row);
  }

  /** Finds or adds the project that an imported file names. A new one runs nothing until it is confirmed. */
  suggest(location: string): Workspace {
    const known = this.at(location);
    if (known) return known;
    const id = randomUUID();
    const sql = `INSERT INTO workspaces (id, name, path, isConfirmed, createdAt)
      VALUES (?, ?, ?, 0, ?)`;
    this.database.run(sql, id, nameOf(location), location, Date.now());
    return this.#changed(id);
  }

  confirm(id: string): Workspace {
    if (this.#row(id).isConfirmed) return this.get(id);
    this.database.run('UPDATE workspaces SET isConfirmed = 1 WHERE id = ?', id);
    return this.#changed(id);
  }

  relocate(id: string, location: string): Workspace {
    const sql = 'UPDATE workspaces SET name = ?, path = ?, isConfirmed = 1 WHERE id = ?';
    this.database.run(sql, nameOf(location), location, id);
    return this.#changed(id);
  }

  /** Removes a project without touching its files. No row may still refer to it. */
  remove(id: string): void {
    this.database.run('DELETE FROM workspaces WHERE id = ? AND path IS NOT NULL', id);
    this.database.afterCommit(() => this.publish({ type: 'workspace-removed', workspaceId: id }));
  }

  /** Returns a project's folder, or null for standalone chats and for an unconfirmed project. */
  folderOf(workspaceId: string): HostFolder | null {
    const { path: location, isConfirmed } = this.#row(workspaceId);
    return location && isConfirmed ? this.hosts.folderAt(location) : null;
  }

  /** The machine that has a project's folder. This machine, if there is no such folder. */
  hostOf(workspaceId: string): Host {
    return this.folderOf(workspaceId)?.host ?? this.hosts.local;
  }

  announceOn(host: Host): void {
    if (!this.database.connection.open) return;
    for (const { id, hostId } of this.list()) if (hostId === host.id) this.#changed(id);
  }

  async canonical(location: string): Promise<string> {
    const remote = parseSshLocation(location);
    if (remote) return formatSshLocation(remote.address, remote.path);
    await checkFolder(this.hosts.folderAt(location));
    return fs.realpath(location);
  }

  #row(id: string): Row {
    const row = this.database.get<Row>(`${select} WHERE id = ?`, id);
    if (!row) throw new Refused('not_found', 'That project is no longer in Holdfast.');
    return row;
  }

  #view({ id, name, path: location }: Row): Workspace {
    const { host } = this.hosts.folderAt(location ?? '');
    return { id, name, path: location, hostId: host.id, connection: this.hosts.stateOf(host) };
  }

  #changed(id: string): Workspace {
    const workspace = this.get(id);
    this.database.afterCommit(() => this.publish({ type: 'workspace', workspace }));
    return workspace;
  }
}

export async function checkFolder({ host, cwd }: HostFolder): Promise<void> {
  const kind = await host.disk.kindOf(cwd);
  if (kind === 'folder') return;
  throw new Refused('not_found', `${cwd} ${kind ? 'is a file, not a folder' : 'does not exist'}.`);
}

/** An imported session may come from a system with the other kind of slash. */
function nameOf(location: string): string {
  return lastNameOf(location) || location;
}

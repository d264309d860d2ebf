import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import type { Workspace } from '#contract/session';
import type { Database } from '../database/database';
import { sha256 } from '../database/sha256';
import type { Host, Place } from '../hosts/host';

export class WorkspaceStore {
  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly host: Host,
    private readonly conversationsFolder: string,
  ) {}

  list(): Workspace[] {
    return this.database.all('SELECT id, name, path FROM workspaces ORDER BY createdAt');
  }

  get(id: string): Workspace {
    const sql = 'SELECT id, name, path FROM workspaces WHERE id = ?';
    const workspace = this.database.get<Workspace>(sql, id);
    if (!workspace) throw new Refused('not_found', 'That project is no longer in Holdfast.');
    return workspace;
  }

  /** A folder is one project, by whichever path it is reached. */
  async openProject(folder: string): Promise<Workspace> {
    const kind = await this.host.kindOf(folder);
    if (kind !== 'folder') {
      const cause = kind ? 'is a file, not a folder' : 'does not exist';
      throw new Refused('not_found', `${folder} ${cause}.`);
    }
    const real = await fs.realpath(folder);
    const known = this.database.get<Workspace>('SELECT id FROM workspaces WHERE path = ?', real);
    if (known) return this.get(known.id);

    const workspace = { id: randomUUID(), name: path.basename(real) || real, path: real };
    const sql = 'INSERT INTO workspaces VALUES (@id, @name, @path, @createdAt)';
    this.database.run(sql, { ...workspace, createdAt: Date.now() });
    this.publish({ type: 'workspace', workspace });
    return workspace;
  }

  /** Where a workspace's files are. A standalone chat has none until it has a session. */
  placeOf(workspaceId: string, sessionId: string | null): Place | null {
    const folder = this.get(workspaceId).path;
    if (folder) return { host: this.host, cwd: folder };
    if (!sessionId) return null;
    const name = `conversation-${sha256(sessionId.toLowerCase())}`;
    return { host: this.host, cwd: path.join(this.conversationsFolder, name) };
  }

  /** The place in which a session's next turn runs, checked just now. Never a substitute. */
  async enter(workspaceId: string, sessionId: string): Promise<Place> {
    const place = this.placeOf(workspaceId, sessionId);
    if (!place) throw new Error('The session has no directory.');
    if (!this.get(workspaceId).path) await fs.mkdir(place.cwd, { recursive: true, mode: 0o700 });
    if ((await place.host.kindOf(place.cwd)) !== 'folder') {
      throw new Error(`The project’s folder ${place.cwd} is missing.`);
    }
    return place;
  }
}

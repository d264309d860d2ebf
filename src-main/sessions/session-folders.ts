import { isAboutProject } from '#contract/changes';
import { folderIdOf } from '#contract/folder-id';
import { RemediableError } from '#contract/operation';
import { Refused } from '#contract/reply';
import { standaloneWorkspaceId } from '#contract/session';
import { MissingFolderError, type HostFolder } from '../hosts/host';
import type { Hosts } from '../hosts/hosts';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { Catalog } from './catalog';
import type { Worktrees } from './worktree-records';

/** A session or, if `sessionId` is null, the next session of a workspace. */
export interface FolderOwner {
  readonly workspaceId: string;
  readonly sessionId: string | null;
}

/** Decides where a session works: in its project's folder, a private folder, or a worktree. */
export class SessionFolders {
  constructor(
    private readonly catalog: Catalog,
    private readonly workspaces: WorkspaceStore,
    private readonly worktrees: Worktrees,
    private readonly hosts: Hosts,
  ) {}

  /** Reads only the database. Null for a new chat, an unconfirmed project, or a worktree not on disk. */
  of({ workspaceId, sessionId }: FolderOwner): HostFolder | null {
    const project = this.workspaces.folderOf(workspaceId);
    if (!sessionId) return project;

    switch (this.catalog.folderOf(sessionId).kind) {
      case 'project':
        return project;
      case 'private':
        return this.#privateFolder(sessionId);
      case 'worktree': {
        const { state, site, path, port } = this.worktrees.needed(sessionId);
        const isThere = state === 'present' && project && project.host.id === site?.hostId;
        const env = { HOLDFAST_PORT: String(port) };
        return isThere && path ? { host: project.host, cwd: path, env } : null;
      }
    }
  }

  /** The id of a draft's or a session's folder, which need not be on disk. Only a new chat needs `id`. */
  idOf({ workspaceId, sessionId, id = workspaceId }: FolderOwner & { id?: string }): string {
    const worktreeId = sessionId && this.catalog.folderOf(sessionId).worktreeId;
    return folderIdOf({ id, workspaceId, sessionId }, worktreeId);
  }

  /** Like `of`, but throws with an explanation if there is no folder. */
  get(owner: FolderOwner): HostFolder {
    const folder = this.of(owner);
    if (folder) return folder;
    const worktree = owner.sessionId && this.worktrees.ofSession(owner.sessionId);
    const reason = worktree
      ? 'This session’s worktree is not on disk. It is made when you send a message.'
      : 'There is no folder here yet.';
    throw new Refused('not_found', reason);
  }

  /** The branch that a session's worktree was made from. */
  baseBranchOf({ sessionId }: FolderOwner): string | null {
    return (sessionId && this.worktrees.ofSession(sessionId)?.origin?.branch) ?? null;
  }

  /** Whose folder an undo of this kind writes to: the project's or the session's. */
  ownerFor(sessionId: string, kind: string): FolderOwner {
    const workspaceId = this.catalog.find(sessionId)?.workspaceId ?? '';
    return { workspaceId, sessionId: isAboutProject(kind) ? null : sessionId };
  }

  /** Like `of`, and also null if the session no longer exists. */
  ofSession(sessionId: string): HostFolder | null {
    const workspaceId = this.catalog.find(sessionId)?.workspaceId;
    return workspaceId ? this.of({ workspaceId, sessionId }) : null;
  }

  /** The path or `ssh://` address of the session's project. Null for a chat with a private folder. */
  projectLocationOf(sessionId: string): string | null {
    if (this.catalog.folderOf(sessionId).kind === 'private') return null;
    return this.workspaces.get(this.catalog.get(sessionId).workspaceId).path;
  }

  /** Checks and returns the folder for the session's next turn. It never falls back to another folder. */
  async enter(sessionId: string): Promise<{ folder: HostFolder; isRemade: boolean }> {
    const folder = this.of({ workspaceId: this.catalog.get(sessionId).workspaceId, sessionId });
    const location = this.projectLocationOf(sessionId);
    const { kind } = this.catalog.folderOf(sessionId);
    if (!folder && kind === 'worktree') throw new Error('This session’s worktree is not on disk.');
    if (!folder) {
      const message = `An imported file says that this session works in ${location}.`;
      throw new RemediableError(`${message} Nothing runs there until you agree.`, {
        kind: 'confirm',
      });
    }

    if (kind === 'private') {
      return { folder, isRemade: this.workspaces.directories.enter(sessionId) };
    }
    if ((await folder.host.disk.kindOf(folder.cwd)) === 'folder') {
      return { folder, isRemade: false };
    }
    if (kind === 'worktree') throw new MissingFolderError(folder.cwd);
    throw new RemediableError(`The project’s folder ${location} is missing.`, { kind: 'locate' });
  }

  /**
   * The folder that `enter` would return, if that needs neither a new connection nor a repair. For a chat
   * with no session yet, this creates the folder that the session `nextChatId` will use.
   */
  ifReady(owner: FolderOwner, nextChatId: string): HostFolder | null {
    if (owner.workspaceId !== standaloneWorkspaceId) {
      const folder = this.of(owner);
      return folder && this.hosts.isReachable(folder.host) ? folder : null;
    }
    const { directories } = this.workspaces;
    const chatId = owner.sessionId ?? nextChatId;
    if (!owner.sessionId) directories.createEarly(chatId);
    return directories.isReady(chatId) ? this.#privateFolder(chatId) : null;
  }

  /** Returns a chat's folder, and creates it if necessary. The chat itself need not exist yet. */
  enterChat(chatId: string): HostFolder {
    this.workspaces.directories.enter(chatId);
    return this.#privateFolder(chatId);
  }

  /** Applies the remedy that `enter` offered in its error. */
  repair(sessionId: string): void {
    const { workspaceId } = this.catalog.get(sessionId);
    if (this.projectLocationOf(sessionId)) this.workspaces.confirm(workspaceId);
    else this.workspaces.directories.repair(sessionId);
  }

  #privateFolder(sessionId: string): HostFolder {
    return { host: this.hosts.local, cwd: this.workspaces.directories.pathOf(sessionId) };
  }
}

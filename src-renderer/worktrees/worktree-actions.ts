import { createStore } from 'zustand/vanilla';
import type { Reply } from '#contract/reply';
import type { Payload, Result } from '#contract/requests';
import type { Session, Workspace } from '#contract/session';
import type { ListedWorktree, WorktreeOffer, WorktreeRepair } from '#contract/worktree';
import type { Action, LibraryParts } from '../library/session-actions';

export class WorktreeActions {
  /** The latest offer for each workspace id. */
  readonly offers = createStore<Readonly<Record<string, WorktreeOffer>>>(() => ({}));
  /** The shown session's turns that can be tried again in a worktree. */
  readonly retriable = createStore<{ readonly turnIds: readonly string[] }>(() => ({
    turnIds: [],
  }));

  constructor(private readonly parts: LibraryParts) {}

  /** Call this only for the session that is shown. */
  actionsFor({ id: sessionId, worktree }: Session, { connection: remote }: Workspace): Action[] {
    const { connection, toasts, navigation, overlays } = this.parts;
    const [path, draftId] = [worktree?.isPresent && worktree.path, navigation.draft?.id];
    if (!path || !draftId) return [];
    const openInEditor = {
      label: 'Open the worktree in the editor',
      run: () => void toasts.report(connection.once('openInEditor', { draftId })),
    };
    return [
      {
        label: 'Apply to project…',
        run: () => overlays.open({ kind: 'undo', sessionId, target: { kind: 'apply' } }),
      },
      {
        label: 'Apply and commit…',
        run: () => overlays.open({ kind: 'apply-and-commit', sessionId }),
      },
      {
        label: 'Rename the branch…',
        run: () => overlays.open({ kind: 'rename-branch', sessionId }),
      },
      ...(remote ? [] : [openInEditor]),
      {
        label: 'Copy the worktree’s path',
        run: () =>
          void navigator.clipboard.writeText(path).then(() => toasts.show(`Copied ${path}`)),
      },
      {
        label: 'Run the set-up again',
        run: () => void this.setUp(sessionId),
      },
    ];
  }

  async askOffer(workspaceId: string, connects: boolean): Promise<void> {
    const reply = await this.parts.connection.once('offerWorktree', { workspaceId, connects });
    const offer = reply.ok
      ? reply.value
      : { obstacle: reply.message, branch: null, others: [], remote: [] };
    if (offer) this.offers.setState({ [workspaceId]: offer });
  }

  tryAgain(sessionId: string, position: number): Promise<void> {
    const { navigation, connection, toasts } = this.parts;
    return navigation.go(async () => {
      const forked = await toasts.report(
        connection.once('tryAgainInWorktree', { sessionId, position }),
      );
      return forked ? { sessionId: forked.id } : null;
    });
  }

  async setUp(sessionId: string): Promise<void> {
    await this.parts.toasts.report(this.parts.connection.once('setUpWorktree', { sessionId }));
  }

  async trust(sessionId: string): Promise<void> {
    await this.parts.toasts.report(this.parts.connection.once('trustWorktree', { sessionId }));
  }

  renameBranch(sessionId: string, branch: string): Promise<Reply<null>> {
    return this.parts.connection.once('renameBranch', { sessionId, branch });
  }

  /** Returns false, after showing a toast, if the repair failed. */
  async repair(sessionId: string, way: WorktreeRepair): Promise<boolean> {
    const { connection, toasts } = this.parts;
    return (await toasts.report(connection.once('repairWorktree', { sessionId, way }))) === null;
  }

  list(): Promise<readonly ListedWorktree[] | undefined> {
    return this.parts.toasts.report(this.parts.connection.once('listWorktrees', {}));
  }

  /** Returns the size in bytes, or null if it cannot be measured now. */
  async measure(worktreeId: string): Promise<number | null> {
    const reply = await this.parts.connection.once('measureWorktree', { worktreeId });
    return reply.ok ? reply.value : null;
  }

  remove(request: Payload<'removeWorktree'>): Promise<Reply<Result<'removeWorktree'>>> {
    return this.parts.connection.once('removeWorktree', request);
  }
}

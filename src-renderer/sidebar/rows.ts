import type { DraftSummary } from '#contract/draft';
import type { Session, Workspace } from '#contract/session';
import type { LibraryState } from './library';

export type Row = { readonly key: string } & (
  | { readonly kind: 'workspace'; readonly workspace: Workspace }
  | { readonly kind: 'draft'; readonly draft: DraftSummary }
  | { readonly kind: 'session'; readonly session: Session; readonly hasDraft: boolean }
  | { readonly kind: 'more'; readonly workspaceId: string }
);

/** The sidebar as one flat list: each workspace, its drafts, then its sessions, newest first. */
export function rowsOf(library: LibraryState, shownDraft: DraftSummary | null): Row[] {
  const drafts = [...library.drafts.values()].filter(
    ({ preview, role }) => preview !== null && role !== 'edit',
  );
  const withDraft = new Set(drafts.map(({ sessionId }) => sessionId));
  // Even an empty draft has a row while it is shown, so that New is seen to land somewhere.
  if (shownDraft && !drafts.some(({ id }) => id === shownDraft.id)) drafts.push(shownDraft);
  const sessions = Map.groupBy(library.sessions.values(), ({ workspaceId }) => workspaceId);

  return [...library.workspaces.values()].flatMap((workspace): Row[] => {
    const workspaceId = workspace.id;
    return [
      { kind: 'workspace', key: workspaceId, workspace },
      ...drafts
        .filter((draft) => draft.workspaceId === workspaceId && draft.sessionId === null)
        .sort((a, b) => a.role.localeCompare(b.role))
        .map((draft) => ({ kind: 'draft', key: draft.id, draft }) as const),
      ...(sessions.get(workspaceId) ?? []).sort(newestFirst).map(
        (session) =>
          ({
            kind: 'session',
            key: session.id,
            session,
            hasDraft: withDraft.has(session.id),
          }) as const,
      ),
      ...(library.next[workspaceId]
        ? [{ kind: 'more', key: `more ${workspaceId}`, workspaceId } as const]
        : []),
    ];
  });
}

export function newestFirst(a: Session, b: Session): number {
  return b.updatedAt - a.updatedAt || b.id.localeCompare(a.id);
}

import type { DraftSummary } from '#contract/draft';
import type { SearchHit } from '#contract/library-requests';
import type { Session, Workspace } from '#contract/session';
import { needingUser } from '../library/attention';
import { pageKey, type LibraryState } from '../library/library';
import { inShelfOrder } from '../library/shelves';

export type Row = { readonly key: string } & (
  | { readonly kind: 'workspace'; readonly workspace: Workspace }
  | { readonly kind: 'draft'; readonly draft: DraftSummary }
  | ({ readonly kind: 'session'; readonly hasDraft: boolean } & SearchHit)
  | { readonly kind: 'more'; readonly workspaceId: string }
);

/** The sidebar as one flat list: each workspace, its drafts, then its sessions. */
export function rowsOf(
  library: LibraryState,
  shownDraft: DraftSummary | null,
  hits: readonly SearchHit[] | null = null,
): Row[] {
  const { shelf } = library;
  const drafts = [...library.drafts.values()].filter(
    ({ preview, role }) => preview !== null && role !== 'edit',
  );
  const withDraft = new Set(drafts.map(({ sessionId }) => sessionId));
  const rowOf = (session: Session, message: SearchHit['message'] = null): Row => ({
    kind: 'session',
    key: session.id,
    session,
    message,
    hasDraft: withDraft.has(session.id),
  });

  if (hits) {
    return hits.flatMap((hit) => {
      const session = library.sessions.get(hit.session.id);
      return session && session.shelf !== 'deleted' ? rowOf(session, hit.message) : [];
    });
  }

  // An empty draft has a row while it is shown, so that New session has a visible effect.
  if (shownDraft && !drafts.some(({ id }) => id === shownDraft.id)) drafts.push(shownDraft);
  const shelved = [...library.sessions.values()].filter((session) => session.shelf === shelf);
  // A collapsed workspace still shows the sessions that need the user.
  const needing = new Set(needingUser(library.sessions));
  const byWorkspace = Map.groupBy(shelved, ({ workspaceId }) => workspaceId);

  return [...library.workspaces.values()].flatMap((workspace): Row[] => {
    const workspaceId = workspace.id;
    const sessions = (byWorkspace.get(workspaceId) ?? []).sort(inShelfOrder);
    if (shelf !== 'active' && sessions.length === 0) return [];
    const ownDrafts = drafts
      .filter(
        (draft) => shelf === 'active' && draft.workspaceId === workspaceId && !draft.sessionId,
      )
      .sort((a, b) => a.role.localeCompare(b.role));
    const heading = { kind: 'workspace', key: workspaceId, workspace } as const;
    if (shelf === 'active' && library.sidebar.folded.includes(workspaceId)) {
      return [
        heading,
        ...sessions.flatMap((session) => (needing.has(session) ? rowOf(session) : [])),
      ];
    }
    const more = { kind: 'more', key: `more ${workspaceId}`, workspaceId } as const;
    return [
      heading,
      ...ownDrafts.map((draft) => ({ kind: 'draft', key: draft.id, draft }) as const),
      ...sessions.map((session) => rowOf(session)),
      ...(library.next[pageKey(shelf, workspaceId)] ? [more] : []),
    ];
  });
}

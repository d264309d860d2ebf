import { memo, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import { useStore } from 'zustand';
import type { Draft } from '#contract/draft';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { Library } from '../library/library';
import { SessionSearch } from '../library/session-search';
import { Button } from '../ui/button';
import { DraftRow, WorkspaceRow } from './row-views';
import { rowsOf, type Row } from './rows';
import { SessionRow } from './session-row';

const rowHeight = 48;

/** `Rows` is memoized, so switching between sessions re-renders only those two rows. */
export function SessionList(): ReactNode {
  const stored = useStore(useShownEditor().state, (state) => state.stored);
  return <Rows shownDraft={stored.sessionId ? null : stored} />;
}

const Rows = memo(function Rows({ shownDraft }: { shownDraft: Draft | null }): ReactNode {
  const library = useStoreOf(Library);
  const search = useStoreOf(SessionSearch);
  const state = useStore(library.state);
  const { hits, problem } = useStore(search.state);
  const rows = rowsOf(state, shownDraft && { ...shownDraft, preview: null }, hits);

  function view(row: Row): ReactNode {
    switch (row.kind) {
      case 'workspace':
        return <WorkspaceRow workspace={row.workspace} />;
      case 'draft':
        return <DraftRow draft={row.draft} isShown={row.draft.id === shownDraft?.id} />;
      case 'session':
        return <SessionRow session={row.session} message={row.message} hasDraft={row.hasDraft} />;
      case 'more':
        return (
          <Button
            look="quiet"
            className="w-full"
            onClick={() => void library.loadMore(row.workspaceId)}
          >
            Show older
          </Button>
        );
    }
  }

  if (rows.length === 0) {
    return (
      <p className="p-2 text-soft">
        {problem ?? (hits ? 'No session matches.' : 'There are none.')}
      </p>
    );
  }
  return (
    <Virtualizer data={rows} itemSize={rowHeight}>
      {(row) => (
        <div key={row.key} className="py-px">
          {view(row)}
        </div>
      )}
    </Virtualizer>
  );
});

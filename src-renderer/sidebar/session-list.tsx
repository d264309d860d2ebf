import { useMemo, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import { useStore } from 'zustand';
import type { DraftEditor } from '../composer/draft-editor';
import { Button } from '../ui/button';
import { useStores } from '../use-stores';
import { DraftRow, WorkspaceRow } from './row-views';
import { rowsOf, type Row } from './rows';
import { SessionRow } from './session-row';

const rowHeight = 30;

export function SessionList({ editor }: { editor: DraftEditor }): ReactNode {
  const { library, search } = useStores();
  const state = useStore(library.state);
  const { hits, problem } = useStore(search.state);
  const { id, workspaceId, sessionId, role } = useStore(editor.state, ({ stored }) => stored);
  const rows = useMemo(
    () => rowsOf(state, { id, workspaceId, sessionId, role, preview: null }, hits),
    [state, id, workspaceId, sessionId, role, hits],
  );

  function view(row: Row): ReactNode {
    switch (row.kind) {
      case 'workspace':
        return <WorkspaceRow workspace={row.workspace} />;
      case 'draft':
        return <DraftRow draft={row.draft} isShown={row.draft.id === id} />;
      case 'session': {
        const { session, message, hasDraft } = row;
        return (
          <SessionRow
            session={session}
            message={message}
            hasDraft={hasDraft}
            isShown={session.id === sessionId}
          />
        );
      }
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
}

import { GitMerge } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { SessionActions } from '../library/session-actions';
import { counted } from '#contract/amounts';

function mergedIn(sessions: ReadonlyMap<string, Session>): Session[] {
  return [...sessions.values()].filter(
    ({ stage, shelf, turnId, isPinned }) =>
      stage === 'merged' && shelf === 'active' && !turnId && !isPinned,
  );
}

export function ArchiveMerged(): ReactNode {
  const library = useStoreOf(Library);
  const actions = useStoreOf(SessionActions);
  const count = useStore(library.state, ({ sessions }) => mergedIn(sessions).length);
  if (count === 0) return null;
  return (
    <div className="px-2">
      <button
        type="button"
        className="side-row text-soft"
        onClick={() => void actions.move(mergedIn(library.state.getState().sessions), 'archived')}
      >
        <GitMerge /> Archive {counted(count, 'merged session')}
      </button>
    </div>
  );
}

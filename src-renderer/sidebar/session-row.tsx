import { Archive, GitFork, PencilLine, Pin } from 'lucide-react';
import { memo, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { checkLabels } from '#contract/checks';
import { CheckIcon } from '../checks/check-icon';
import { stageLabels } from '#contract/landing';
import type { SearchHit } from '#contract/library-requests';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { SessionActions } from '../library/session-actions';
import { SessionSearch } from '../library/session-search';
import { Overlays } from '../navigation/overlays';
import { Finder } from '../transcript/finder';
import { TranscriptStore } from '../transcript/transcript-store';
import { hasModifier } from '../ui/keys';
import { useMenu } from '../ui/menu';
import { StatusIcon, statusLabels } from '../ui/status';
import { selectedSessions, selectRange, toggleSelection } from './selection';
import { SessionFacts } from './session-facts';

interface SessionRowProps extends SearchHit {
  readonly hasDraft: boolean;
}

export const SessionRow = memo(function SessionRow({
  session,
  message,
  hasDraft,
}: SessionRowProps): ReactNode {
  const library = useStoreOf(Library);
  const sessions = useStoreOf(SessionActions);
  const search = useStoreOf(SessionSearch);
  const overlays = useStoreOf(Overlays);
  const transcript = useStoreOf(TranscriptStore);
  const finder = useStoreOf(Finder);
  const isShown = useStore(transcript.state, ({ sessionId }) => sessionId === session.id);
  const isSelected = useStore(library.state, ({ selected }) => selected.has(session.id));
  const targets = (): Session[] => (isSelected ? selectedSessions(library) : [session]);
  const menu = useMenu(session.title, () => sessions.actionsFor(targets()));

  const status = session.status === 'stopped' ? 'idle' : session.status;
  const isUnread = session.isUnread && !isShown;
  const check =
    session.turnId || session.check === 'unchecked' || session.check === 'due'
      ? null
      : session.check;
  const marks = [
    isSelected && 'Selected',
    status !== 'idle' && statusLabels[status],
    isUnread && 'Unread',
    !session.turnId && session.stage && stageLabels[session.stage],
    check && `Check: ${checkLabels[check]}`,
    hasDraft && 'Unsent text',
    session.isPinned && 'Pinned',
    session.shelf === 'archived' && 'Archived',
  ].filter(Boolean);

  function open(): void {
    library.select([]);
    void finder.openHit({ session, message }, search.state.getState().query);
  }

  /** Opens on mouse down, like a browser tab, so that the focus goes straight to the Composer. */
  function onMouseDown(event: MouseEvent): void {
    const isPlain = event.button === 0 && !event.shiftKey && !event.ctrlKey && !event.metaKey;
    if (!isPlain || isShown || session.shelf === 'deleted') return;
    event.preventDefault();
    open();
  }

  function onClick(event: MouseEvent<HTMLElement>): void {
    event.preventDefault();
    if (event.shiftKey) {
      const openId = transcript.state.getState().sessionId;
      return selectRange(library, search.state.getState().hits, openId, session.id);
    }
    if (hasModifier(event)) return toggleSelection(library, session.id);
    if (session.shelf === 'deleted') return menu.open(event);
    open();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === ' ') toggleSelection(library, session.id);
    else if (session.shelf === 'deleted') return;
    else if (event.key === 'F2') overlays.open({ kind: 'rename', sessionId: session.id });
    else if (event.key === 'Delete') void sessions.move(targets(), 'deleted');
    else return;
    event.preventDefault();
  }

  return (
    <div className="relative">
      <a
        href={`#${session.id}`}
        draggable={false}
        aria-current={isShown && 'page'}
        aria-description={marks.join(', ') || undefined}
        title={[session.title, ...marks].join('\n')}
        className={`side-row cursor-default flex-wrap gap-y-0 pb-5.5 ${isSelected ? 'bg-accent/15!' : ''}`}
        onMouseDown={onMouseDown}
        onClick={onClick}
        onKeyDown={onKeyDown}
        onContextMenu={menu.open}
      >
        {session.parentId && <GitFork className="size-3 text-soft" />}
        <span className={`min-w-0 flex-1 truncate ${isUnread ? 'font-semibold' : ''}`}>
          {session.title}
        </span>
        {hasDraft && <PencilLine className="size-3.5 text-accent" />}
        {session.isPinned && <Pin className="size-3 text-soft" />}
        {session.shelf === 'archived' && <Archive className="size-3 text-soft" />}
        {check && <CheckIcon status={check} />}
        <StatusIcon status={status} />
        {isUnread && status === 'idle' && <span className="mx-1 size-1.5 rounded-full bg-accent" />}
        {message && (
          <span className="line-clamp-2 w-full text-xs wrap-anywhere text-soft">
            {message.snippet}
          </span>
        )}
      </a>
      <SessionFacts session={session} />
      {menu.popup}
    </div>
  );
});

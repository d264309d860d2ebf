import { createStore } from 'zustand/vanilla';
import type { Bridge } from '#contract/bridge';
import type { AppEvent } from '#contract/events';
import type { OpenedDraft } from '#contract/requests';
import { standaloneWorkspaceId } from '#contract/session';
import type { Setup } from '#contract/settings';
import { newer } from '#contract/stamp';
import { Connection } from '../base/connection';
import { Attachments, type PrepareImage } from '../composer/attachments';
import { Closing } from '../composer/closing';
import { Editors } from '../composer/editors';
import { Importing } from '../library/importing';
import { Library } from '../library/library';
import { ProjectActions } from '../library/project-actions';
import { SessionActions } from '../library/session-actions';
import { SessionSearch } from '../library/session-search';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { Operations } from '../operations/operations';
import { createCommands } from '../palette/commands';
import { Finder } from '../transcript/finder';
import { TranscriptStore } from '../transcript/transcript-store';
import { Toasts } from '../ui/toasts';

/** Builds one window's stores on a bridge, and feeds them its events. It needs no DOM. */
export function createStores(bridge: Bridge, prepareImage: PrepareImage, patienceMs?: number) {
  const connection = new Connection(bridge, patienceMs);
  const toasts = new Toasts();
  const library = new Library(connection);
  const operations = new Operations(connection, toasts);
  const transcript = new TranscriptStore(connection, operations);
  const attachments = new Attachments(connection, prepareImage);
  const setup = createStore<Setup | null>(() => null);
  const overlays = new Overlays();

  const receiveSession = ({ session }: OpenedDraft): void => {
    if (session) library.receiveSessions([session]);
  };
  const editors = new Editors(connection, (begun) => {
    receiveSession(begun);
    operations.receive(begun.operation);
    if (begun.operation.sessionId === shownSessionId() && transcript.place) transcript.jump(null);
  });
  const knownPage = (sessionId: string): OpenedDraft | undefined => {
    const session = library.state.getState().sessions.get(sessionId);
    const drafts = editors.all.map((editor) => editor.stored);
    const draft = drafts.find((one) => one.sessionId === sessionId && one.role === 'active');
    return draft && session && session.shelf !== 'deleted' ? { draft, session } : undefined;
  };
  const navigation = new Navigation(connection, editors, knownPage, receiveSession, (text) =>
    toasts.show(text),
  );
  const closing = new Closing(connection, editors, attachments, navigation);

  // The transcript follows the shown draft, which gains its session at the first send.
  const shownSessionId = (): string | null => navigation.editor?.stored.sessionId ?? null;
  let stopFollowing: (() => void) | undefined;
  navigation.state.subscribe(({ editor }) => {
    stopFollowing?.();
    stopFollowing = editor?.state.subscribe(() => transcript.show(shownSessionId()));
    transcript.show(shownSessionId());
  });

  const parts = { connection, toasts, library, navigation, overlays, transcript };
  const [sessions, projects] = [new SessionActions(parts), new ProjectActions(parts)];
  const importing = new Importing(parts);
  const search = new SessionSearch(connection, library);
  const finder = new Finder(connection, transcript);
  search.state.subscribe((now, before) => before.query && !now.query && transcript.clearMark());
  const commands = createCommands({ ...parts, importing, search, finder });

  /** Esc can overtake the send that it is meant for, so it lets that begin first. */
  async function stopTurn(): Promise<void> {
    const { editor } = navigation;
    const runningTurn = (): { sessionId: string; turnId: string } | null => {
      const sessionId = editor?.stored.sessionId;
      const turnId = sessionId && library.state.getState().sessions.get(sessionId)?.turnId;
      return sessionId && turnId ? { sessionId, turnId } : null;
    };
    const turn = runningTurn() ?? (await editor?.sendsSettled.then(runningTurn));
    if (turn) await toasts.report(connection.insist('stopTurn', turn));
  }

  function receive(event: AppEvent): unknown {
    switch (event.type) {
      case 'draft':
        return editors.receive(event.draft);
      case 'draft-summary':
        return library.receiveDraft(event.summary);
      case 'attachment':
        return attachments.receive(event.attachment);
      case 'operation':
        return operations.receive(event.operation);
      case 'workspace':
        return library.receiveWorkspace(event.workspace);
      case 'workspace-removed': {
        const isShown = navigation.editor?.stored.workspaceId === event.workspaceId;
        library.forget('workspaces', event.workspaceId);
        return isShown && navigation.newSession(standaloneWorkspaceId);
      }
      case 'session': {
        const { id, shelf } = event.session;
        library.receiveSessions([event.session]);
        return shelf === 'deleted' && id === shownSessionId() && navigation.newSession();
      }
      case 'session-removed':
        return library.forget('sessions', event.sessionId);
      case 'import-progress':
        return importing.receiveProgress(event.percent);
      case 'activity':
        return transcript.receiveActivity(event.activity);
      case 'transcript':
        return transcript.receive(event);
      case 'setup':
        return setup.setState((known) => newer(known, event.setup), true);
      case 'open':
        return navigation.open(event.target);
      case 'command':
        return commands[event.command]();
      case 'flush':
        return closing.flush(event.flushId);
      case 'flush-cancelled':
        return closing.cancel();
    }
  }

  /** Null once the first view is shown; otherwise why it cannot be. */
  async function start(): Promise<string | null> {
    bridge.subscribe((event) => void receive(event));
    const reply = await connection.insist('start', {});
    if (!reply.ok) return reply.message;
    library.start(reply.value);
    receive({ type: 'setup', setup: reply.value.setup });
    if (!navigation.editor) navigation.show(reply.value.opened);
    return null;
  }

  return {
    ...parts,
    operations,
    attachments,
    setup,
    sessions,
    projects,
    importing,
    search,
    finder,
    editors,
    closing,
    commands,
    stopTurn,
    start,
  };
}

export type Stores = ReturnType<typeof createStores>;

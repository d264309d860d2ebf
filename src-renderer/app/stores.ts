import { Checks } from '../checks/checks';
import type { Bridge } from '#contract/bridge';
import type { AppEvent } from '#contract/events';
import { standaloneWorkspaceId } from '#contract/session';
import { Asides } from '../aside/asides';
import { Answers } from '../asks/answers';
import { Connection } from '../base/connection';
import { DraftWrites } from '../base/draft-writes';
import { Files } from '../files/files';
import { ConflictChoices } from '../undo/conflicts/conflict-choices';
import { Standings } from '../publishing/standings';
import { Publisher } from '../publishing/publisher';
import { FileActions } from '../review/file-actions';
import { ChangeSummaries } from '../review/change-summaries';
import { ReviewParts } from '../review/review-parts';
import { Attachments, type PrepareImage } from '../composer/attachments';
import { Closing } from '../composer/closing';
import { Comments } from '../composer/comments';
import { Drafting } from '../composer/drafting';
import { Editors } from '../composer/editors';
import { ProfileActions } from '../composer/pickers/profile-actions';
import { FileLocator } from '../content/file-locator';
import { Importing } from '../library/importing';
import { Library } from '../library/library';
import { ProjectActions } from '../library/project-actions';
import { SessionActions } from '../library/session-actions';
import { SessionSearch } from '../library/session-search';
import { SetupStore } from '../library/setup-store';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { History } from '../navigation/history';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { Panel } from '../navigation/panel';
import { Operations } from '../operations/operations';
import { TurnControls } from '../operations/turn-controls';
import { Undoing } from '../undo/undoing';
import { Commands } from '../palette/commands';
import { Preview } from '../preview/preview';
import { SettingsStore } from '../settings/settings-store';
import { RunCommands } from '../terminal/run-commands';
import { Terminals } from '../terminal/terminals';
import { Finder } from '../transcript/finder';
import { TranscriptStore } from '../transcript/transcript-store';
import { Toasts } from '../ui/toasts';

/** Builds one window's stores on a bridge, and feeds them its events. It needs no DOM. */
export function createStores(bridge: Bridge, prepareImage: PrepareImage, retryMs?: number) {
  const connection = new Connection(bridge, retryMs);
  const toasts = new Toasts();
  const overlays = new Overlays();
  const library = new Library(connection, toasts);
  const attachments = new Attachments(connection, prepareImage);
  const editors: Editors = new Editors(
    connection,
    library,
    ({ session, operation, notSteered }) => {
      if (notSteered) toasts.show(`The message is queued. ${notSteered}`);
      if (session) library.receiveSessions([session]);
      operations.receive(operation);
      if (operation.sessionId === shownSessionId() && transcript.place) transcript.jump(null);
    },
  );
  const operations = new Operations(connection, toasts, editors);
  const transcript = new TranscriptStore(connection, operations);
  const navigation = new Navigation(connection, toasts, editors);
  const setup = new SetupStore(connection, toasts, navigation, overlays);
  const draftWrites = new DraftWrites(connection);
  const closing = new Closing(connection, editors, attachments, navigation, draftWrites);

  const history = new History(navigation);
  const panel = new Panel(connection, toasts);
  const comments = new Comments(connection, attachments);
  const locator = new FileLocator(connection);
  const changeSummaries = new ChangeSummaries(connection, navigation, locator);
  const libraryParts = { connection, toasts, library, navigation, overlays };
  const worktrees = new WorktreeActions(libraryParts);
  changeSummaries.state.subscribe(({ summary }) =>
    worktrees.retriable.setState({ turnIds: summary?.retriable ?? [] }),
  );

  // The transcript follows the shown draft, which gains its session at the first send.
  const shownSessionId = (): string | null => navigation.draft?.sessionId ?? null;
  let stopFollowing: (() => void) | undefined;
  navigation.state.subscribe(({ page, arrivals }) => {
    if (arrivals > 1) panel.unmaximize();
    stopFollowing?.();
    stopFollowing = editors
      .find(page?.id)
      ?.state.subscribe(() => transcript.show(shownSessionId()));
    transcript.show(shownSessionId());
  });

  const importing = new Importing(connection, toasts, overlays);
  const search = new SessionSearch(connection, library);
  const finder = new Finder(connection, transcript, navigation);
  search.state.subscribe((now, before) => before.query && !now.query && transcript.clearMark());
  const undoing = new Undoing({ ...libraryParts, editors });
  const terminals = new Terminals(libraryParts);
  const files = new Files({ connection, toasts, panel, draftWrites, changeSummaries, undoing });
  const preview = new Preview({ connection, toasts, navigation, panel, editors, attachments });
  const checks = new Checks({ ...libraryParts, setup });
  changeSummaries.state.subscribe(
    (now, before) => now.round !== before.round && checks.refreshIn(navigation.draft?.workspaceId),
  );
  const picks = new ProfileActions(connection, toasts);
  const commands = new Commands({
    ...libraryParts,
    editors,
    setup,
    picks,
    checks,
    files,
    terminals,
    importing,
    search,
    finder,
    panel,
    history,
  });

  const standings = new Standings(connection, navigation, () => changeSummaries.refresh());

  const started = Promise.withResolvers<void>();

  function receive(event: AppEvent): unknown {
    changeSummaries.receive(event);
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
        const isShown = navigation.draft?.workspaceId === event.workspaceId;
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
      case 'terminals':
        return terminals.receive(event.tabs);
      case 'standing':
      case 'draft-action':
        return standings.receive(event);
      case 'check':
        return checks.refreshIn(event.workspaceId);
      case 'preview':
      case 'preview-key':
        return preview.receive(event);
      case 'setup':
        return setup.receive(event.setup);
      case 'unfinished-undos':
        return undoing.receiveUnfinished(event.undos);
      case 'open':
        return navigation.open(event.target);
      case 'command':
        return started.promise.then(() => commands.byId[event.command]());
      case 'flush':
        return closing.flush(event.flushId);
      case 'flush-cancelled':
        return closing.cancel();
    }
  }

  /** Returns an error message, or null once the first view is shown. */
  async function start(): Promise<string | null> {
    bridge.subscribe((event) => void receive(event));
    const reply = await connection.insist('start', {});
    if (!reply.ok) return reply.message;
    const { opened, place } = reply.value;
    if (opened.session && place) transcript.restorePlace(opened.session.id, place);
    library.start(reply.value);
    terminals.start(reply.value);
    panel.layout.setState(reply.value.panel);
    setup.receive(reply.value.setup);
    undoing.receiveUnfinished(reply.value.unfinishedUndos);
    if (!navigation.draft) navigation.show(opened);
    started.resolve();
    return null;
  }

  return {
    connection,
    toasts,
    overlays,
    navigation,
    library,
    setup,
    importing,
    search,
    attachments,
    editors,
    closing,
    operations,
    transcript,
    finder,
    commands,
    undoing,
    panel,
    history,
    locator,
    changeSummaries,
    worktrees,
    terminals,
    files,
    preview,
    checks,
    draftWrites,
    conflictChoices: new ConflictChoices(connection, draftWrites),
    runCommands: new RunCommands(libraryParts, terminals),
    reviewParts: new ReviewParts(connection, toasts, attachments, comments, panel, changeSummaries),
    fileActions: new FileActions({ ...libraryParts, undoing, panel, transcript }),
    publisher: new Publisher({
      ...libraryParts,
      panel,
      transcript,
      draftWrites,
      attachments,
      standings,
    }),
    standings,
    sessions: new SessionActions(libraryParts),
    projects: new ProjectActions(libraryParts),
    drafting: new Drafting(connection, navigation),
    picks,
    turns: new TurnControls(connection, toasts, library),
    asides: new Asides(connection),
    answers: new Answers(connection, toasts),
    settings: new SettingsStore(connection, toasts),
    start,
  };
}

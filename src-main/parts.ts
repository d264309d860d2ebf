import type { Publish } from '#contract/events';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Asides } from './aside/asides';
import { AttachmentReader } from './attachments/attachment-reader';
import { AttachmentStore } from './attachments/attachment-store';
import { BlobStore } from './attachments/blob-store';
import type { Log } from './base/log';
import { AutoChecks } from './checks/auto-checks';
import { CheckRecords } from './checks/check-records';
import { CheckRuns, stopped } from './checks/check-runs';
import { ChangeSets } from './checkpoints/change-sets';
import { CheckpointStores } from './checkpoints/store/checkpoint-stores';
import { FolderLocks } from './checkpoints/folder-locks';
import { checkpointLimits, type CheckpointLimits } from './checkpoints/limits';
import { UnfinishedUndos } from './checkpoints/unfinished-undos';
import { Admission } from './controller/dispatch/admission';
import { AgentConsultant } from './controller/agent-consultant';
import { AgentMemory } from './controller/dispatch/agent-memory';
import { showCheckpointsGone } from './undo/tracking/change-cards';
import { Checkpointer } from './undo/tracking/checkpointer';
import { Controllers } from './controller/controllers';
import { EarlyStart } from './controller/early-start';
import { interruptTurns, reportLeftover } from './controller/recovery';
import { RuntimeSource } from './controller/runtime-source';
import { defaultTiming, type Timing } from './controller/timing';
import { Turn } from './controller/turn/turn';
import { WorktreeKeeper } from './worktrees/worktree-keeper';
import { afterRestore, checkIntegrityIfSuspect, noteDamage } from './database/damage';
import { openDatabase } from './database/open';
import { DraftStore } from './drafts/draft-store';
import { Hosts } from './hosts/hosts';
import { LocalHost } from './hosts/local-host';
import type { ReadEnvironment } from './hosts/environment/cached-login-environment';
import { ProcessLedger } from './hosts/processes/process-ledger';
import { SessionEraser } from './library/session-eraser';
import { SessionAssembler } from './library/transfer/session-assembler';
import { Dispatcher } from './operations/dispatcher';
import { OperationStore } from './operations/operation-store';
import type { Browser } from './preview/browser';
import { PreviewKeeper } from './preview/preview-keeper';
import { PreviewRecords } from './preview/preview-records';
import { DraftActions } from './publishing/actions/draft-actions';
import { runGitAction } from './publishing/actions/git-actions';
import { BranchRecords } from './publishing/branch-records';
import { PullRequestWatcher } from './publishing/pull-requests/watcher';
import { Restager } from './publishing/standing/restager';
import { SetUps } from './worktrees/set-ups';
import { AgentDirectory } from './runtimes/agent-directory';
import { AgentStarter } from './runtimes/agent-starter';
import { Catalog } from './sessions/catalog';
import { Continuities } from './sessions/continuities';
import { SessionChoices } from './sessions/session-choices';
import { SessionFolders, type FolderOwner } from './sessions/session-folders';
import { SessionLocks } from './sessions/session-locks';
import { Turns } from './sessions/turns';
import { Worktrees } from './sessions/worktree-records';
import { KeyStore, type Cipher } from './settings/key-store';
import { Providers } from './settings/providers';
import { SettingsFile } from './settings/settings-file';
import { runGitStep } from './terminals/git-step-runner';
import { PtyClient, type StartPtyHost } from './terminals/pty-client';
import { TerminalStore } from './terminals/terminal-store';
import { Terminals } from './terminals/terminals';
import { Journal } from './transcript/journal';
import { SearchIndex } from './transcript/search-index';
import { PrivateDirectories } from './workspaces/private-directories';
import { WorkspaceStore } from './workspaces/workspace-store';

export interface PartsOptions {
  readonly dataFolder: string;
  readonly version: string;
  readonly publish: Publish;
  readonly log: Log;
  /** What agents and commands are started with. */
  readonly environment: ReadEnvironment;
  readonly cipher: Cipher;
  readonly fetch: typeof fetch;
  readonly startPtyHost: StartPtyHost;
  readonly loadBrowser: () => Promise<Browser>;
  readonly timing?: Timing;
  readonly checkpointLimits?: CheckpointLimits;
}

/** The half of `application.ts` that needs no Electron, so that tests run on the very same wiring. */
export function buildParts(options: PartsOptions) {
  const { dataFolder, version, publish, timing = defaultTiming } = options;
  const log: Log = (what, error) => {
    noteDamage(dataFolder, error);
    options.log(what, error);
  };
  const inData = (name: string): string => path.join(dataFolder, name);

  checkIntegrityIfSuspect(dataFolder);
  const database = openDatabase(dataFolder, log);
  const ledger: ProcessLedger = new ProcessLedger(database, dataFolder, log, (leftover) =>
    reportLeftover(leftover, journal, log),
  );
  const host = new LocalHost(dataFolder, options.environment, ledger.run);
  host.disk.temporaries.removeLeftovers(log);

  const settings = new SettingsFile(dataFolder, () => {
    agents.announce();
    for (const reachable of hosts.reachable()) agents.findSoon(reachable);
  });
  const keys = new KeyStore(dataFolder, options.cipher);
  const providers = new Providers(settings, keys, () => host.environment(), options.fetch);
  const hosts: Hosts = new Hosts(
    host,
    () => settings.current.ssh.args,
    ledger.run,
    (remote, state) => {
      if (state === 'disconnected') ledger.abandon(remote);
      if (state === 'connected') agents.findSoon(remote);
      if (state === 'connected') checkpointer.recover(remote);
      workspaces.announceOn(remote);
    },
  );
  const directories = new PrivateDirectories(database, inData('conversations'));
  const workspaces: WorkspaceStore = new WorkspaceStore(database, publish, hosts, directories);
  const blobs = new BlobStore(inData('attachments'));
  const attachments = new AttachmentStore(database, publish, log);
  const drafts = new DraftStore(database, publish, attachments);

  const agents: AgentDirectory = new AgentDirectory(
    database,
    publish,
    settings,
    providers,
    host,
    log,
  );
  const starter = new AgentStarter({ agents, settings, providers, blobs, version, timing });

  const index = new SearchIndex(database, log);
  const journal = new Journal(database, publish, index);

  const catalog = new Catalog(database, publish, index);
  const turns = new Turns(database, catalog);
  const continuities = new Continuities(database);
  const choices = new SessionChoices(catalog);
  const worktrees = new Worktrees(database, catalog);
  const folders = new SessionFolders(catalog, workspaces, worktrees, hosts);
  const locks = new SessionLocks();
  const ptys = new PtyClient(options.startPtyHost);
  const terminals = new Terminals(
    { ptys, store: new TerminalStore(database, log), ledger, log },
    publish,
  );
  const previews = new PreviewKeeper(
    { records: new PreviewRecords(database), drafts, folders, workspaces, hosts, log },
    options.loadBrowser,
  );

  const changeSets = new ChangeSets(database, (turn) => showCheckpointsGone(journal, turn));
  const checkpoints = {
    changeSets,
    stores: new CheckpointStores(database, options.checkpointLimits ?? checkpointLimits, log),
    folderLocks: new FolderLocks(),
    unfinishedUndos: new UnfinishedUndos(database, publish),
  };
  const folderParts = { ...checkpoints, worktrees, workspaces, settings, journal, ledger, log };
  const checkpointer = new Checkpointer({
    ...folderParts,
    database,
    agents,
    catalog,
    folders,
    turns,
  });
  const keeper = new WorktreeKeeper(folderParts);

  const ownerOf = (sessionId: string): FolderOwner => ({
    workspaceId: catalog.find(sessionId)?.workspaceId ?? '',
    sessionId,
  });
  const runInTerminal = runGitStep.bind(null, { terminals, catalog, workspaces, folders });
  const branches = new BranchRecords(database, catalog);
  const standingParts = { ...folderParts, branches, catalog, drafts, folders, hosts, publish };
  const pullRequests = new PullRequestWatcher(standingParts);
  const restager = new Restager(standingParts);
  const actionParts = { ...standingParts, pullRequests };
  const draftActions = new DraftActions({
    ...actionParts,
    providers,
    runInTerminal,
    onEnded: (owner) => restager.soon(owner),
  });

  const earlyStart = new EarlyStart({
    checkpointer,
    catalog,
    folders,
    agents,
    starter,
    ledger,
    timing,
    log,
  });
  const consultant = new AgentConsultant({ agents, starter, ledger, timing });
  const asides = new Asides({ agents, catalog, consultant, journal, workspaces });
  const memory = new AgentMemory({ database, catalog, continuities, turns, journal, agents });
  const admission = new Admission({
    attachments,
    blobs,
    earlyStart,
    folders,
    keeper,
    journal,
    settings,
    agents,
    memory,
    timing,
  });
  const turnParts = {
    database,
    turns,
    journal,
    continuities,
    checkpointer,
    catalog,
    choices,
    timing,
    log,
  };
  const controllers = new Controllers({
    runtimes: new RuntimeSource({
      ledger,
      earlyStart,
      starter,
      providers,
      catalog,
      choices,
      agents,
      onWakeUp: (sessionId, wakeUp) => dispatcher.wake(sessionId, wakeUp),
      gitRunnerFor: (sessionId) => ({
        runAction: (...action) => runGitAction(actionParts, ownerOf(sessionId), ...action),
        runInTerminal: (step) => runInTerminal(ownerOf(sessionId), step),
      }),
      log,
    }),
    createTurn: (...given) => new Turn(turnParts, ...given),
    agents,
    catalog,
    database,
    publish,
    timing,
    log,
  });

  const operations = new OperationStore(database, publish, (sessionId) =>
    catalog.announce(sessionId),
  );
  const checkRecords = new CheckRecords(database, catalog);
  const checkRuns = new CheckRuns(timing.checkMs);
  const checkParts = {
    ...standingParts,
    database,
    turns,
    checkpointer,
    operations,
    providers,
    checkRecords,
    checkRuns,
  };
  const autoChecks = new AutoChecks(checkParts, (sessionId) => dispatcher.advance(sessionId));
  const setUps = new SetUps({ worktrees, workspaces, settings });
  const dispatcher: Dispatcher = new Dispatcher({
    settings,
    timing,
    folderLocks: checkpoints.folderLocks,
    database,
    catalog,
    turns,
    journal,
    continuities,
    admission,
    log,
    operations,
    controllers,
    locks,
    setUps,
    checks: autoChecks,
    afterTurn: (sessionId) => restager.afterTurn(sessionId),
  });

  const eraser = new SessionEraser(catalog, journal, directories, locks);
  const assembler = new SessionAssembler({
    database,
    catalog,
    workspaces,
    journal,
    index,
    eraser,
    log,
  });

  try {
    afterRestore(dataFolder, () => operations.doubtUnsent());
    database.transaction('written', () => {
      attachments.recover();
      interruptTurns(turns, journal);
      dispatcher.recover();
      checkRecords.recover();
    });
  } catch (error) {
    settings.close();
    database.close();
    throw error;
  }

  return {
    dataFolder,
    version,
    log,
    database,
    hosts,
    ledger,
    settings,
    providers,
    workspaces,
    blobs,
    attachments,
    drafts,
    agents,
    starter,
    index,
    journal,
    catalog,
    turns,
    continuities,
    folders,
    worktrees,
    keeper,
    locks,
    terminals,
    previews,
    forgetPreview: (folderId: string) => previews.forgetWhere((id) => id === folderId),
    ...checkpoints,
    checkpointer,
    memory,
    earlyStart,
    consultant,
    asides,
    choices,
    admission,
    controllers,
    operations,
    dispatcher,
    setUps,
    eraser,
    assembler,
    branches,
    pullRequests,
    draftActions,
    restager,
    checkParts,
    checkRuns,
    stopChecks: (folderId: string) =>
      checkRuns.stopIn(folderId, stopped('The worktree was removed.')),
    autoChecks,
    publish,
    reader: new AttachmentReader(attachments, blobs),

    /** Stops every turn, ends every process, and only then closes the database. */
    async close(): Promise<void> {
      dispatcher.pause();
      restager.close();
      pullRequests.close();
      hosts.closeUnresponsive();
      await Promise.all([
        controllers.closeAll(),
        earlyStart.close(),
        asides.close(),
        terminals.shutDown(),
        previews.close(),
        draftActions.close(),
        checkRuns.close(),
      ]);
      // A closing checkpoint that takes longer is taken at the next launch.
      await Promise.race([
        checkpoints.folderLocks.settled(),
        delay(timing.watchdogMs, null, { ref: false }),
      ]);
      await Promise.all([hosts.close(), ledger.close()]);
      settings.close();
      attachments.close();
      database.close();
    },
  };
}

export type Parts = ReturnType<typeof buildParts>;

import path from 'node:path';
import type { Publish } from '#contract/events';
import { AttachmentReader } from './attachments/attachment-reader';
import { AttachmentStore } from './attachments/attachment-store';
import { BlobStore } from './attachments/blob-store';
import type { Log } from './base/log';
import { Controllers } from './controller/controllers';
import { EarlyStart } from './controller/early-start';
import { hostCleaner, interruptTurns } from './controller/recovery';
import { defaultTiming, type Timing } from './controller/session-parts';
import { afterRestore, checkIfSuspect, noteDamage } from './database/damage';
import { openDatabase } from './database/open';
import { DraftStore } from './drafts/draft-store';
import { Hosts } from './hosts/hosts';
import { LocalHost } from './hosts/local-host';
import type { Environment } from './hosts/login-environment';
import { ProcessLedger } from './hosts/processes/process-ledger';
import { Dispatcher } from './operations/dispatcher';
import { OperationStore } from './operations/operation-store';
import { AgentDirectory } from './runtimes/agent-directory';
import { agentStarter } from './runtimes/start-agent';
import { Catalog } from './sessions/catalog';
import { SessionLocks } from './sessions/session-locks';
import { KeyStore, type Cipher } from './settings/key-store';
import { Providers } from './settings/providers';
import { SettingsFile } from './settings/settings-file';
import { Journal } from './transcript/journal';
import { SearchIndex } from './transcript/search-index';
import { FileFinder } from './workspaces/file-finder';
import { PrivateDirectories } from './workspaces/private-directories';
import { WorkspaceStore } from './workspaces/workspace-store';

export interface PartsOptions {
  readonly dataFolder: string;
  readonly version: string;
  readonly publish: Publish;
  readonly log: Log;
  /** What agents and commands are started with. */
  readonly environment: () => Promise<Environment>;
  readonly cipher: Cipher;
  readonly timing?: Timing;
}

/** The half of `application.ts` that needs no Electron, so that tests run on the very same wiring. */
export function buildParts(options: PartsOptions) {
  const { dataFolder, version, publish, timing = defaultTiming } = options;
  const log: Log = (what, error) => {
    noteDamage(dataFolder, error);
    options.log(what, error);
  };
  const inData = (name: string): string => path.join(dataFolder, name);

  checkIfSuspect(dataFolder);
  const database = openDatabase(dataFolder, log);
  const host = new LocalHost(inData('attached-files'), options.environment);
  const ledger = new ProcessLedger(database, dataFolder, log);

  const settings = new SettingsFile(dataFolder, () => {
    agents.announce();
    for (const reachable of hosts.reachable()) agents.findSoon(reachable);
  });
  const keys = new KeyStore(dataFolder, options.cipher);
  const providers = new Providers(settings, keys, () => host.environment());
  const hosts: Hosts = new Hosts(
    host,
    () => settings.current.ssh.args,
    (remote, state) => {
      if (state === 'disconnected') ledger.abandon(remote);
      if (state === 'connected') agents.findSoon(remote);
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
  const index = new SearchIndex(database, log);
  const catalog = new Catalog(database, publish, index);
  const journal = new Journal(database, publish, index);
  const locks = new SessionLocks();
  const baseParts = {
    version,
    dataFolder,
    providers,
    database,
    publish,
    log,
    timing,
    catalog,
    journal,
    workspaces,
    attachments,
    blobs,
    ledger,
    settings,
    agents,
    index,
    locks,
    hosts,
    startAgent: agentStarter({ agents, settings, providers, blobs, version }),
    cleanHost: hostCleaner(ledger, journal, log),
  };
  const earlyStart = new EarlyStart(baseParts);
  const sessionParts = { ...baseParts, earlyStart };
  const controllers = new Controllers(sessionParts);
  const operations = new OperationStore(database, publish);
  const dispatcher = new Dispatcher(database, operations, catalog, controllers, locks, log);

  try {
    afterRestore(dataFolder, () => operations.doubtUnsent());
    database.transaction('written', () => {
      attachments.recover();
      interruptTurns(catalog, journal);
      dispatcher.recover();
    });
  } catch (error) {
    settings.close();
    database.close();
    throw error;
  }

  return {
    ...sessionParts,
    drafts,
    controllers,
    operations,
    dispatcher,
    reader: new AttachmentReader(attachments, blobs),
    files: new FileFinder(),

    /** Stops every turn, ends every process, and only then closes the database. */
    async close(): Promise<void> {
      dispatcher.pause();
      hosts.closeSilent();
      await Promise.all([controllers.closeAll(), earlyStart.close()]);
      await hosts.close();
      settings.close();
      attachments.close();
      database.close();
    },
  };
}

export type Parts = ReturnType<typeof buildParts>;

import type { Publish } from '#contract/events';
import type { AttachmentStore } from '../attachments/attachment-store';
import type { BlobStore } from '../attachments/blob-store';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import type { Host } from '../hosts/host';
import type { Hosts } from '../hosts/hosts';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { StartRuntime } from '../runtimes/runtime';
import type { Catalog } from '../sessions/catalog';
import type { SessionLocks } from '../sessions/session-locks';
import type { Providers } from '../settings/providers';
import type { SettingsFile } from '../settings/settings-file';
import type { Journal } from '../transcript/journal';
import type { SearchIndex } from '../transcript/search-index';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { EarlyStart } from './early-start';

export interface Timing {
  /** How long a stopped runtime has to settle before its process is ended. */
  readonly watchdogMs: number;
  /** How long an agent may take to start, when it is not signing in. */
  readonly startMs: number;
  /** How long an idle agent is kept. */
  readonly idleMs: number;
}

export const defaultTiming: Timing = { watchdogMs: 3000, startMs: 90_000, idleMs: 10 * 60_000 };

/** What the session controllers work with. */
export interface SessionParts {
  readonly database: Database;
  readonly publish: Publish;
  readonly log: Log;
  readonly catalog: Catalog;
  readonly journal: Journal;
  readonly index: SearchIndex;
  readonly locks: SessionLocks;
  readonly hosts: Hosts;
  readonly workspaces: WorkspaceStore;
  readonly attachments: AttachmentStore;
  readonly blobs: BlobStore;
  readonly ledger: ProcessLedger;
  readonly settings: SettingsFile;
  readonly agents: AgentDirectory;
  readonly startAgent: StartRuntime;
  /** Settles once what an earlier launch left on the host has been reaped. */
  readonly cleanHost: (host: Host) => Promise<void>;
  readonly earlyStart: EarlyStart;
  readonly timing: Timing;
  readonly version: string;
  readonly dataFolder: string;
  readonly providers: Providers;
}

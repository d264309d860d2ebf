import type { Controllers } from '../controller/controllers';
import type { AgentMemory } from '../controller/dispatch/agent-memory';
import type { DraftStore } from '../drafts/draft-store';
import type { Dispatcher } from '../operations/dispatcher';
import type { Continuities } from '../sessions/continuities';
import type { SessionLocks } from '../sessions/session-locks';
import type { ResolutionDrafts } from './conflicts/resolution-drafts';
import type { Checkpointer } from './tracking/checkpointer';
import type { TrackingParts } from './tracking/tracking-parts';

export interface UndoParts extends Omit<TrackingParts, 'agents' | 'settings' | 'ledger'> {
  readonly checkpointer: Checkpointer;
  readonly resolutionDrafts: ResolutionDrafts;
  readonly drafts: DraftStore;
  readonly continuities: Continuities;
  readonly memory: AgentMemory;
  readonly locks: SessionLocks;
  readonly controllers: Controllers;
  readonly dispatcher: Dispatcher;
}

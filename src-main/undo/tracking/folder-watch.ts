import type { FileWait } from '#contract/changes';
import { builtinAgentId } from '#contract/profile';
import type { ToolCall } from '#contract/transcript';
import { unlessAborted } from '../../base/unless-aborted';
import { retryingAfterRepair, type StoredCheckpoint } from '../../checkpoints/checkpoint';
import { areNested, type FolderLocks, type Stay } from '../../checkpoints/folder-locks';
import type { TurnWatch, WatchedTurn } from '../../controller/turn/turn-watch';
import type { HostFolder } from '../../hosts/host';
import type { AgentDirectory } from '../../runtimes/agent-directory';
import type { Update } from '../../runtimes/runtime';
import { CallLog } from './call-log';
import type { Closer, CloserParts } from './closer';
import type { Caller } from './looks';
import type { TrackedTurn } from './tracked-turn';

/** A shorter wait is not worth a word on the page. */
const slowMs = 400;

export interface WatchParts extends CloserParts {
  readonly folderLocks: FolderLocks;
  readonly agents: AgentDirectory;
  readonly closer: Closer;
  /** The watches of all turns that are in a folder now. */
  readonly watches: Set<FolderWatch>;
  readonly announcing: Set<string>;
  readonly storeFor: (folder: HostFolder) => string | null;
  readonly recover: (folder: HostFolder) => void;
  readonly checkNoUnfinishedUndo: (folder: HostFolder) => void;
}

/** One turn's stay in its folder: the waits before it, its calls, and its place among other turns. */
export class FolderWatch implements TurnWatch {
  waitingFor: FileWait | null = null;
  readonly #calls = new CallLog();
  readonly #neighbours: Caller[] = [];
  readonly #skipped = new AbortController();
  /** Aborts at a Stop, and when the user chooses not to wait. */
  readonly #unwanted: AbortSignal;
  #place: { readonly stay: Stay; readonly folder: HostFolder } | undefined;
  #agentId: string | null = null;
  #tracked: TrackedTurn | undefined;
  #gap: { readonly error: unknown } | undefined;

  constructor(
    private readonly turn: WatchedTurn,
    private readonly parts: WatchParts,
  ) {
    this.#unwanted = AbortSignal.any([turn.stopped, this.#skipped.signal]);
  }

  async open(folder: HostFolder, agentId: string | null, taken?: StoredCheckpoint): Promise<void> {
    const { parts, turn } = this;
    this.#agentId = agentId;
    parts.recover(folder);
    while (!parts.folderLocks.isSettled(folder)) await this.#waitForFolder(folder);
    turn.stopped.throwIfAborted();
    parts.checkNoUnfinishedUndo(folder);
    this.#enter(folder);

    try {
      const storeId = parts.storeFor(folder);
      if (storeId) await this.#waitFor('opening', this.#track(folder, storeId, taken));
    } catch (error) {
      turn.stopped.throwIfAborted();
      this.#gap = { error };
    }
  }

  skip(): void {
    const reason = new Error('You chose not to wait for it.');
    if (this.#tracked) this.#tracked.stopLooking(reason);
    else this.#skipped.abort(reason);
  }

  async describeOthersChanges(): Promise<string | null> {
    const describing = this.#agentId && this.#tracked?.describeOthersChanges(this.#agentId);
    if (!describing) return null;
    return unlessAborted(describing, this.turn.stopped).catch((error: unknown) => {
      this.turn.stopped.throwIfAborted();
      this.parts.log('Could not tell an agent what others changed', error);
      return null;
    });
  }

  noteDispatched(): void {
    if (this.#gap) this.parts.closer.tellGap(this.turn, this.#gap.error);
    this.#calls.noteDispatched();
    if (this.#agentId) this.#tracked?.lookWhileQuiet();
  }

  noteUpdate(update: Update): void {
    if (update.type === 'tool' && this.#agentId) this.parts.announcing.add(this.#agentId);
    // A `!` command lasts as long as its turn, so the two checkpoints are all the looks that it needs.
    if (this.#calls.note(update) && update.type !== 'shell') this.#tracked?.lookSoon();
  }

  noteAsking(toolId: string, patch: Partial<ToolCall>): void {
    this.#calls.note({ type: 'tool', toolId, patch });
    this.#calls.noteAsking(toolId);
  }

  async noteAnswer(
    toolId: string,
    answer: { isAllowed: boolean; isByUser: boolean },
  ): Promise<void> {
    const call = answer.isAllowed && this.#calls.find(toolId);
    const looking = call && this.#tracked?.lookBefore(call, answer.isByUser);
    const isAwaited =
      !!looking &&
      (await this.#waitFor('call', looking).then(
        () => true,
        () => false,
      ));
    this.#calls.noteAnswer(toolId, { ...answer, isAwaited });
  }

  /** Brings the stored change set up to date, if this turn works in that folder. */
  async lookIn(folder: HostFolder): Promise<void> {
    if (this.#place && areNested(folder, this.#place.folder)) await this.#tracked?.lookNow();
  }

  noteEnded(): void {
    this.#calls.endAll();
    this.#tracked?.noteEnded();
    this.#place?.stay.beginClosing();
  }

  close(): void {
    const tracked = this.#tracked;
    if (!this.#place || !tracked) return this.leave();
    const { stay, folder } = this.#place;
    this.parts.watches.delete(this);
    const isSetUp = this.turn.origin.kind === 'set-up' && this.#neighbours.length === 0;
    void this.parts.closer
      .close(stay, folder, async (store, { signal }) => ({
        ...(await tracked.find(store, signal)),
        isSetUp,
      }))
      .then(() => tracked.release());
  }

  leave(): void {
    this.parts.watches.delete(this);
    this.#tracked?.stopLooking(new Error('The turn has left its folder.'));
    this.#tracked?.release();
    this.#place?.stay.leave();
  }

  async #waitForFolder(folder: HostFolder): Promise<void> {
    const { folderLocks, closer } = this.parts;
    const giveUp = (): void => closer.abortIn(folder, this.#skipped.signal.reason);
    this.#skipped.signal.addEventListener('abort', giveUp);
    const what = folderLocks.isBeingWritten(folder) ? 'undo' : 'closing';
    await this.#waitFor(what, folderLocks.settled(folder), this.turn.stopped).finally(() =>
      this.#skipped.signal.removeEventListener('abort', giveUp),
    );
  }

  #enter(folder: HostFolder): void {
    const { watches, folderLocks } = this.parts;
    this.#place = { stay: folderLocks.enter(folder, this.turn), folder };
    for (const other of watches) {
      if (!other.#place || !areNested(folder, other.#place.folder)) continue;
      other.#neighbours.push({ calls: this.#calls, folder });
      this.#neighbours.push({ calls: other.#calls, folder: other.#place.folder });
    }
    watches.add(this);
  }

  async #track(folder: HostFolder, storeId: string, taken?: StoredCheckpoint): Promise<void> {
    const { stores } = this.parts;
    const { TrackedTurn } = await import('./tracked-turn');
    // A capture that began while the user typed may be the one that hangs.
    const abort = (): void =>
      stores.ifOpen(storeId)?.folder(folder.cwd).abort(this.#unwanted.reason);
    this.turn.stopped.addEventListener('abort', abort);
    const request = {
      ...this.turn,
      ...{ folder, storeId, calls: this.#calls, neighbours: this.#neighbours },
      announcesCalls: () => this.#announcesCalls(),
      taken: taken?.storeId === storeId ? taken.checkpoint : undefined,
      unwanted: this.#unwanted,
    };
    this.#tracked = await retryingAfterRepair(() => TrackedTurn.open(this.parts, request)).finally(
      () => this.turn.stopped.removeEventListener('abort', abort),
    );
  }

  /** Of an agent that has never told of a call, silence proves nothing. */
  #announcesCalls(): boolean {
    const agentId = this.#agentId;
    if (!agentId || agentId === builtinAgentId || this.parts.announcing.has(agentId)) return true;
    return this.parts.agents.definitions().some(({ id, known }) => id === agentId && known);
  }

  async #waitFor(what: FileWait, work: Promise<void>, unwanted = this.#unwanted): Promise<void> {
    const show = (waitingFor: FileWait | null): void => {
      if (this.waitingFor === waitingFor) return;
      this.waitingFor = waitingFor;
      this.turn.onChange();
    };
    const timer = setTimeout(show, slowMs, what);
    try {
      await unlessAborted(work, unwanted);
    } finally {
      clearTimeout(timer);
      show(null);
    }
  }
}

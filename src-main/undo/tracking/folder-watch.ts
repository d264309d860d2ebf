import type { FileWait } from '#contract/changes';
import { builtinAgentId } from '#contract/profile';
import type { ToolCall } from '#contract/transcript';
import { pathRulesOf, placeOf } from '../../base/path-rules';
import { unlessAborted } from '../../base/unless-aborted';
import { retryingAfterRepair, type StoredCheckpoint } from '../../checkpoints/checkpoint';
import { areNested, type TurnLock } from '../../checkpoints/folder-locks';
import type { TurnWatch, WatchedTurn } from '../../controller/turn/turn-watch';
import type { HostFolder } from '../../hosts/host';
import type { Update } from '../../runtimes/runtime';
import { CallLog } from './call-log';
import { EditorSaves, type EditorSave } from './editor-saves';
import type { TurnCloser } from './turn-closer';
import type { Caller } from './folder-scans';
import type { OpeningRequest, TrackedTurn } from './tracked-turn';
import type { TrackingParts } from './tracking-parts';

/** A wait shorter than this is not shown to the user. */
const slowMs = 400;

export interface WatchContext extends TrackingParts {
  readonly closer: TurnCloser;
  /** The watches of all turns that currently hold a folder lock. */
  readonly watches: Set<FolderWatch>;
  readonly announcing: Set<string>;
  readonly storeFor: (folder: HostFolder) => string | null;
  readonly recover: (folder: HostFolder) => void;
  readonly checkNoUnfinishedUndo: (folder: HostFolder) => void;
}

/** Follows one turn: waits for the folder's lock, logs tool calls, and notes other turns in the folder. */
export class FolderWatch implements TurnWatch {
  waitingFor: FileWait | null = null;
  readonly #calls = new CallLog();
  readonly #neighbours: Caller[] = [];
  readonly #saves = new EditorSaves();
  readonly #skipped = new AbortController();
  /** Aborts when the user presses Stop, or chooses not to wait for the checkpoint. */
  readonly #cancelled: AbortSignal;
  #place: { readonly turnLock: TurnLock; readonly folder: HostFolder } | undefined;
  #agentId: string | null = null;
  #tracked: TrackedTurn | undefined;
  /** Set while the opening checkpoint is taken for an agent that is already working. Never rejects. */
  #opening: Promise<void> | undefined;
  #hasEnded = false;
  #openingFailure: { readonly error: unknown } | undefined;

  constructor(
    private readonly turn: WatchedTurn,
    private readonly parts: WatchContext,
  ) {
    this.#cancelled = AbortSignal.any([turn.stopped, this.#skipped.signal]);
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
      // What an Update or a Merge writes is not the session's work, and has no Undo.
      const isLanding = turn.origin.kind === 'git' && turn.origin.script.move;
      const storeId = isLanding ? null : parts.storeFor(folder);
      if (storeId) await this.#waitFor('opening', this.#track(folder, storeId, taken));
    } catch (error) {
      turn.stopped.throwIfAborted();
      this.#openingFailure = { error };
    }
  }

  openWhileRunning(folder: HostFolder, agentId: string | null): void {
    const { parts, turn } = this;
    this.#agentId = agentId;
    parts.checkNoUnfinishedUndo(folder);
    this.#enter(folder);
    const storeId = parts.storeFor(folder);
    if (!storeId) return;

    const earlier = parts.stores.ifOpen(storeId)?.folder(folder.cwd).latest;
    // A Stop must not cancel this capture, because the agent may already have changed files.
    const signals = { stopped: this.#skipped.signal, cancelled: this.#skipped.signal };
    this.#opening = this.#startTracking({ folder, storeId, taken: undefined, earlier, ...signals })
      .then((tracked) => {
        if (this.#hasEnded) return tracked.noteEnded();
        tracked.scanSoon();
        tracked.scanWhileQuiet();
      })
      .catch((error: unknown) => parts.closer.reportNoCheckpoint(turn, error))
      .finally(() => (this.#opening = undefined));
  }

  skip(): void {
    const reason = new Error('You chose not to wait for it.');
    if (this.#tracked) this.#tracked.stopScanning(reason);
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
    if (this.#openingFailure) {
      this.parts.closer.reportNoCheckpoint(this.turn, this.#openingFailure.error);
    }
    this.#calls.noteDispatched();
    if (this.#agentId) this.#tracked?.scanWhileQuiet();
  }

  noteUpdate(update: Update): void {
    if (update.type === 'tool' && this.#agentId) this.parts.announcing.add(this.#agentId);
    // A `!` command lasts for its whole turn, so the opening and closing checkpoints are the only scans it
    // needs.
    if (this.#calls.note(update) && update.type !== 'shell') this.#tracked?.scanSoon();
  }

  noteAsking(toolId: string, patch: Partial<ToolCall>): void {
    this.#calls.note({ type: 'tool', toolId, patch });
    this.#calls.noteAsking(toolId);
  }

  async noteAnswer(
    toolId: string,
    answer: { isAllowed: boolean; isByUser: boolean },
  ): Promise<void> {
    if (this.#opening) await this.#waitFor('opening', this.#opening).catch(() => undefined);
    const call = answer.isAllowed && this.#calls.find(toolId);
    const scanning = call && this.#tracked?.scanBefore(call, answer.isByUser);
    const isAwaited =
      !!scanning &&
      (await this.#waitFor('call', scanning).then(
        () => true,
        () => false,
      ));
    this.#calls.noteAnswer(toolId, { ...answer, isAwaited });
  }

  /** Brings the stored change set up to date, if this turn works in the given folder. */
  async scanIn(folder: HostFolder): Promise<void> {
    if (this.#place && areNested(folder, this.#place.folder)) await this.#tracked?.scanNow();
  }

  noteSave({ host, cwd }: HostFolder, save: EditorSave): void {
    const own = this.#place?.folder;
    const path = own?.host === host && placeOf(pathRulesOf(cwd).join(cwd, save.path), own.cwd);
    if (!path) return;
    this.#saves.add({ ...save, path });
    void Promise.allSettled([save.writing]).then(() => this.#tracked?.scanSoon());
  }

  noteEnded(): void {
    this.#hasEnded = true;
    this.#calls.endAll();
    this.#tracked?.noteEnded();
    this.#place?.turnLock.beginClosing();
  }

  close(): void {
    if (this.#opening) return void this.#opening.then(() => this.close());
    const tracked = this.#tracked;
    if (!this.#place || !tracked) return this.leave();
    const { turnLock, folder } = this.#place;
    this.parts.watches.delete(this);
    const isSetUp = this.turn.origin.kind === 'set-up' && this.#neighbours.length === 0;
    void this.parts.closer
      .close(turnLock, folder, async (store, { signal }) => ({
        ...(await tracked.find(store, signal)),
        isSetUp,
      }))
      .then(() => tracked.release());
  }

  leave(): void {
    if (this.#opening) return void this.#opening.then(() => this.leave());
    this.parts.watches.delete(this);
    this.#tracked?.stopScanning(new Error('The turn has left its folder.'));
    this.#tracked?.release();
    this.#place?.turnLock.leave();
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
    this.#place = { turnLock: folderLocks.enter(folder, this.turn), folder };
    for (const other of watches) {
      if (!other.#place || !areNested(folder, other.#place.folder)) continue;
      other.#neighbours.push({ calls: this.#calls, folder });
      this.#neighbours.push({ calls: other.#calls, folder: other.#place.folder });
    }
    watches.add(this);
  }

  async #track(folder: HostFolder, storeId: string, taken?: StoredCheckpoint): Promise<void> {
    const { stores } = this.parts;
    // Stop must also cancel the warm-up capture that began while the user typed, because that may be what
    // hangs.
    const abort = (): void =>
      stores.ifOpen(storeId)?.folder(folder.cwd).abort(this.#cancelled.reason);
    this.turn.stopped.addEventListener('abort', abort);
    await this.#startTracking({
      folder,
      storeId,
      taken: taken?.storeId === storeId ? taken.checkpoint : undefined,
      stopped: this.turn.stopped,
      cancelled: this.#cancelled,
    }).finally(() => this.turn.stopped.removeEventListener('abort', abort));
  }

  async #startTracking(opening: OpeningRequest): Promise<TrackedTurn> {
    const { TrackedTurn } = await import('./tracked-turn');
    const request = {
      ...this.turn,
      ...opening,
      calls: this.#calls,
      neighbours: this.#neighbours,
      saves: this.#saves,
      announcesCalls: () => this.#announcesCalls(),
    };
    return (this.#tracked = await retryingAfterRepair(() => TrackedTurn.open(this.parts, request)));
  }

  /** Whether the agent reports its tool calls. If not, a change outside any call may be the agent's. */
  #announcesCalls(): boolean {
    const agentId = this.#agentId;
    if (!agentId || agentId === builtinAgentId || this.parts.announcing.has(agentId)) return true;
    return this.parts.agents.definitions().some(({ id, known }) => id === agentId && known);
  }

  async #waitFor(what: FileWait, work: Promise<void>, cancelled = this.#cancelled): Promise<void> {
    const show = (waitingFor: FileWait | null): void => {
      if (this.waitingFor === waitingFor) return;
      this.waitingFor = waitingFor;
      this.turn.onChange();
    };
    const timer = setTimeout(show, slowMs, what);
    try {
      await unlessAborted(work, cancelled);
    } finally {
      clearTimeout(timer);
      show(null);
    }
  }
}

import { createStore } from 'zustand/vanilla';
import type { Operation, Phase, SignInMethod } from '#contract/operation';
import type { OperationAction } from '#contract/shapes';
import type { Connection } from '../base/connection';
import type { DraftEditor } from '../composer/draft-editor';
import type { Editors } from '../composer/editors';
import type { Toasts } from '../ui/toasts';

type OperationsState = Readonly<Record<string, Operation>>;

export function inPhases(
  all: OperationsState,
  sessionId: string,
  phases: readonly Phase[],
): Operation[] {
  return Object.values(all)
    .filter((operation) => operation.sessionId === sessionId && phases.includes(operation.phase))
    .sort((a, b) => a.position - b.position);
}

/** Tracks messages from Send until delivery, and carries out the user's actions on them. */
export class Operations {
  readonly state = createStore<OperationsState>(() => ({}));
  #lastEditAsked: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
    private readonly editors: Editors,
  ) {}

  receive(operation: Operation): void {
    const known = this.state.getState()[operation.id];
    if (known && known.revision >= operation.revision) return;
    // Drop a delivered message's text. Only its revision is still needed, to detect stale events.
    const kept = operation.phase === 'accepted' ? { ...operation, message: null } : operation;
    this.state.setState({ [operation.id]: kept });
  }

  /** Sends the revision that the user saw, so that a double click acts only once. */
  async change({ id, revision }: Operation, action: OperationAction): Promise<Operation | null> {
    this.#lastEditAsked = action.kind === 'edit' ? id : undefined;
    const request = { operationId: id, revision, action };
    const reply = await this.connection.insist('changeOperation', request);
    if (reply.ok) this.receive(reply.value);
    else if (reply.reason !== 'conflict') this.toasts.show(reply.message);
    return reply.ok ? reply.value : null;
  }

  /** Returns false if refused. An empty key deletes the stored key. */
  async setAgentKey({ agentId, id: methodId }: SignInMethod, key: string): Promise<boolean> {
    if (!agentId) return true;
    const reply = this.connection.once('setAgentKey', { agentId, methodId, key });
    return (await this.toasts.report(reply)) !== undefined;
  }

  async openEditor(draftId: string): Promise<DraftEditor | undefined> {
    const opening = this.connection.insist('openDraft', { target: { draftId } });
    const opened = await this.toasts.report(opening);
    return opened && this.editors.receive(opened.draft);
  }

  /** An edit that another window began must not take this one's focus. */
  wasEditAskedHere({ id }: Operation): boolean {
    return id === this.#lastEditAsked;
  }

  async remove(operation: Operation): Promise<void> {
    const removed = await this.change(operation, { kind: 'remove' });
    if (removed?.phase !== 'cancelled') return;
    const run = (): void => void this.change(removed, { kind: 'undo' });
    this.toasts.show('Message removed.', { label: 'Undo', run });
  }

  /** Appends the message to the Composer, and removes the operation only after the draft is saved. */
  async takeBack(operation: Operation, editor: DraftEditor): Promise<void> {
    if (!operation.message) return;
    editor.append(operation.message);
    if (!(await editor.flush())) return;
    await this.change(operation, { kind: operation.phase === 'unknown' ? 'dismiss' : 'remove' });
  }
}

import { createStore } from 'zustand/vanilla';
import { standaloneWorkspaceId } from '#contract/session';
import type { Setup } from '#contract/settings';
import { newer } from '#contract/stamp';
import type { Connection } from '../base/connection';
import type { Navigation } from '../navigation/navigation';
import type { Overlays } from '../navigation/overlays';
import type { Toasts } from '../ui/toasts';

export class SetupStore {
  readonly state = createStore<Setup | null>(() => null);

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
    private readonly navigation: Navigation,
    private readonly overlays: Overlays,
  ) {}

  receive(setup: Setup): void {
    this.state.setState((known) => newer(known, setup), true);
  }

  /** Searches the workspace's host for agents, connecting to the host first if it is remote. */
  findAgents(workspaceId: string): void {
    void this.toasts.report(this.connection.once('findAgents', { workspaceId }));
  }

  /** Runs an agent's install command in the open session, or else in a new one on the same host. */
  install(agentId: string): Promise<void> {
    const { sessionId = null, workspaceId = standaloneWorkspaceId } = this.navigation.draft ?? {};
    const request = { requestId: crypto.randomUUID(), agentId, workspaceId, sessionId };
    this.overlays.close();
    return this.navigation.go(async () => {
      const operation = await this.toasts.report(this.connection.insist('installAgent', request));
      return operation ? { sessionId: operation.sessionId } : null;
    });
  }
}

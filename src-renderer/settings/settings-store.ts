import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { ListedModel, McpTest, SettingsView } from '#contract/settings';
import type { CheckpointUsage } from '#contract/changes';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

type Setting = Payload<'changeSetting'>;

/** The requests of the Settings page. Each form shows its own refusals. */
export class SettingsStore {
  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  read(): Promise<SettingsView | undefined> {
    return this.toasts.report(this.connection.once('readSettings', {}));
  }

  /** Sets one value in `settings.json`, or removes the key if `value` is omitted. */
  change(key: Setting['key'], value?: Setting['value']): Promise<Reply<null>> {
    return this.connection.once('changeSetting', { key, value });
  }

  openFile(): void {
    void this.toasts.report(this.connection.once('openSettingsFile', {}));
  }

  measureCheckpoints(): Promise<readonly CheckpointUsage[] | undefined> {
    return this.toasts.report(this.connection.once('measureCheckpoints', {}));
  }

  clearCheckpoints(workspaceId: string): Promise<Reply<null>> {
    return this.connection.once('clearCheckpoints', { workspaceId });
  }

  findAgents(): Promise<Reply<null>> {
    return this.connection.once('findAgents', {});
  }

  setKey(providerId: string, key: string | null): Promise<Reply<null>> {
    return this.connection.once('setProviderKey', { providerId, key });
  }

  forgetAgentKey(agentId: string): Promise<Reply<null>> {
    return this.connection.once('setAgentKey', { agentId, methodId: 'none', key: '' });
  }

  addAccount(agentId: string): Promise<Reply<null>> {
    return this.connection.once('addAccount', { agentId });
  }

  listModels(providerId: string): Promise<Reply<readonly ListedModel[]>> {
    return this.connection.once('listModels', { providerId });
  }

  testModel(model: string): Promise<Reply<null>> {
    return this.connection.once('testModel', { model });
  }

  testMcpServer(server: string): Promise<Reply<McpTest>> {
    return this.connection.once('testMcpServer', { server });
  }

  signInToMcpServer(server: string): Promise<Reply<null>> {
    return this.connection.once('signInToMcpServer', { server });
  }

  signOutOfMcpServer(server: string): Promise<Reply<null>> {
    return this.connection.once('signOutOfMcpServer', { server });
  }
}

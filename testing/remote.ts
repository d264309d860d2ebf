import { onTestFinished } from 'vitest';
import { Main } from './in-process';
import { SshServer } from './ssh-server';

/** A window, in Vitest, on a project that `main` reaches through a new SSH server. */
export async function launchRemote(main = new Main(), folder = main.scratch.project) {
  const { scratch, parts } = main;
  const ssh = await SshServer.start(scratch);
  onTestFinished(() => main.close().finally(() => ssh.stop()));
  ssh.addToSettings();
  parts.settings.refresh();

  const { id } = await parts.workspaces.openProject(ssh.location(folder));
  const window = await main.window(parts.drafts.active({ workspaceId: id, sessionId: null }).id);
  /** As the sidebar shows it. */
  const connection = () => window.stores.library.state.getState().workspaces.get(id).connection;
  return { main, scratch, agent: scratch.agent, ssh, window, connection };
}

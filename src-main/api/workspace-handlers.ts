import path from 'node:path';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { parseSshLocation } from '../hosts/ssh/ssh-address';
import { checkFolder } from '../workspaces/workspace-store';
import type { Desktop } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

export function workspaceHandlers(services: Services, desktop: Desktop) {
  const { library, workspaces, hosts, folders } = services;

  async function choose({ remote, local }: Payload<'openProject'>): Promise<string | null> {
    if (local !== undefined) return typedFolder(local);
    if (remote === undefined) return desktop.chooseFolder();
    if (!parseSshLocation(remote)) {
      throw new Refused('invalid', 'Write the location as ssh://user@host:port/path.');
    }
    await checkFolder(hosts.folderAt(remote));
    return remote;
  }

  async function typedFolder(typed: string): Promise<string> {
    const { home } = await hosts.local.disk.places();
    const folder = typed.replace(/^(["'])(.*)\1$/, '$2').replace(/^~(?=$|[\\/])/, () => home);
    if (!path.isAbsolute(folder) || folder.includes('\0')) {
      throw new Refused('invalid', 'Write the whole path, such as ~/code/shop.');
    }
    return folder;
  }

  return {
    async openProject(typed) {
      const location = await choose(typed);
      return location === null ? null : workspaces.openProject(location);
    },
    async locateProject({ workspaceId, ...typed }) {
      const location = await choose(typed);
      return location === null ? null : library.locateProject(workspaceId, location);
    },
    removeProject: (request) => library.removeProject(request),

    repairWorkspace: ({ sessionId }) => folders.repair(sessionId),

    async openInWorkspace({ workspaceId, sessionId, file = '.' }) {
      const folder = folders.of({ workspaceId, sessionId });
      if (!folder?.host.isLocal) {
        throw new Refused('unavailable', 'Only files and folders on this computer can be opened.');
      }
      const target = path.resolve(folder.cwd, file);
      if ((await hosts.local.disk.placeIn(folder.cwd, target)) === null) {
        throw new Refused('invalid', `${target} is outside the workspace, so it is not opened.`);
      }
      if (!(await hosts.local.disk.kindOf(target))) {
        throw new Refused('not_found', `${target} does not exist.`);
      }
      await (target === folder.cwd ? desktop.openPath(target) : desktop.openWithoutRunning(target));
    },
  } satisfies Partial<Handlers>;
}

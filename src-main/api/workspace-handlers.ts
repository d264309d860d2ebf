import path from 'node:path';
import { Refused } from '#contract/reply';
import { parseSshLocation } from '../hosts/ssh/ssh-address';
import { locateProject, removeProject } from '../library/projects';
import { checkFolder } from '../workspaces/workspace-store';
import type { Shell } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

export function workspaceHandlers(services: Services, shell: Shell) {
  const { workspaces, hosts, catalog } = services;

  /** The page may type a remote location. A folder of this machine only the user can pick. */
  async function choose(remote: string | undefined): Promise<string | null> {
    if (remote === undefined) return shell.chooseFolder();
    if (!parseSshLocation(remote)) {
      throw new Refused('invalid', 'Write the location as ssh://user@host:port/path.');
    }
    await checkFolder(hosts.placeOf(remote));
    return remote;
  }

  return {
    async openProject({ remote }) {
      const location = await choose(remote);
      return location === null ? null : workspaces.openProject(location);
    },
    async locateProject({ workspaceId, remote }) {
      const location = await choose(remote);
      return location === null ? null : locateProject(services, workspaceId, location);
    },
    removeProject: (request) => removeProject(services, request),

    repairWorkspace({ sessionId }) {
      const { id, path: location } = workspaces.get(catalog.get(sessionId).workspaceId);
      if (location) workspaces.confirm(id);
      else workspaces.directories.repair(sessionId);
    },

    async openInWorkspace({ workspaceId, sessionId, file = '.' }) {
      const place = workspaces.placeOf(workspaceId, sessionId);
      if (place?.host !== hosts.local) {
        throw new Refused('unavailable', 'That is not in a folder of this machine.');
      }
      const target = path.resolve(place.cwd, file);
      if (!(await hosts.local.contains(place.cwd, target))) {
        throw new Refused('invalid', `${target} is outside the workspace, so it is not opened.`);
      }
      if (!(await hosts.local.kindOf(target))) {
        throw new Refused('not_found', `${target} is not there.`);
      }
      await (target === place.cwd ? shell.openPath(target) : shell.openWithoutRunning(target));
    },
  } satisfies Partial<Handlers>;
}

import fs from 'node:fs';
import path from 'node:path';
import { buildParts } from '../../../src-main/parts';
import { createSession } from '../../../src-main/sessions/create-session';
import { libraries, projectCount, sampleSession, sessionId, type LibraryName } from './libraries';

/** With the app's own modules, but in one commit: an import syncs each session to the disk. */
export async function writeLibrary(name: LibraryName, folder: string) {
  const made = (child: string) => {
    fs.mkdirSync(path.join(folder, child));
    return fs.realpathSync(path.join(folder, child));
  };
  const parts = buildParts({
    dataFolder: made('data'),
    version: '0',
    publish: () => undefined,
    environment: async () => ({}),
    fetch,
    cipher: { isAvailable: () => false },
    log(what, cause) {
      throw new Error(what, { cause });
    },
  });

  const projects: string[] = [];
  while (projects.length < projectCount) {
    projects.push((await parts.workspaces.openProject(made(`project-${projects.length}`))).id);
  }
  parts.database.transaction('written', () => {
    for (const [index, length] of libraries[name].entries()) {
      const id = sessionId(index);
      const { bodies, ...session } = sampleSession(index, length);
      createSession(parts, id, projects[index % projectCount], session);
      parts.journal.append(
        id,
        id,
        bodies.map((body) => ({ type: 'item', body })),
      );
    }
  });
  await parts.index.catchUp();
  await parts.close();
}

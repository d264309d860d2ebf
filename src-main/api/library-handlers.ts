import path from 'node:path';
import { Refused } from '#contract/reply';
import type { ImportResult } from '#contract/transfer';
import { safeFileName } from '../attachments/message-parts';
import { changeSessions } from '../library/change-sessions';
import { findInSession, searchSessions } from '../library/search';
import type { Client } from './audience';
import type { Shell } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

const extensions = { markdown: 'md', jsonl: 'jsonl' } as const;

const loadAgentSessions = () => import('../library/transfer/agent-sessions');

export function libraryHandlers(services: Services, shell: Shell) {
  const { catalog } = services;
  /** The page names files only to have them read again, so it can name only what the user chose. */
  const conflicting = new Set<string>();

  async function runImport(files: readonly string[], asCopy: boolean, client: Client) {
    const { importSessions } = await import('../library/transfer/import');
    let shown = -1;
    const onProgress = (share: number): void => {
      const percent = Math.floor(share * 100);
      if (percent > shown) client.send({ type: 'import-progress', percent: (shown = percent) });
    };
    onProgress(0);
    const results: ImportResult[] = await importSessions(services, files, { asCopy, onProgress });
    for (const { outcome, file } of results) if (outcome === 'conflict') conflicting.add(file);
    return results;
  }

  return {
    listSessions: (request) => catalog.page(request),
    changeSessions: (request) => changeSessions(services, request),
    searchSessions: ({ query }) => searchSessions(services, query),
    findInSession: ({ sessionId, phrase }) => findInSession(services, sessionId, phrase),
    async forkSession({ sessionId, position }) {
      const { fork } = await import('../library/transfer/fork');
      return fork(services, sessionId, position);
    },

    async exportSession({ sessionId, format }) {
      const name = safeFileName(
        `${catalog.get(sessionId).title.slice(0, 50)}.${extensions[format]}`,
      );
      const file = await shell.chooseNewFile(name);
      if (file === null) return null;
      const { exportSession } = await import('../library/transfer/export');
      await exportSession(services, sessionId, format, file);
      return path.basename(file);
    },
    async importSessions(_, client) {
      const files = await shell.chooseSessionFiles();
      return files.length > 0 ? runImport(files, false, client) : [];
    },
    importCopy({ file }, client) {
      if (!conflicting.delete(file)) throw new Refused('invalid', 'Choose that file again.');
      return runImport([file], true, client);
    },
    listAgentSessions: async (request) =>
      (await loadAgentSessions()).listAgentSessions(services, request),
    bringInAgentSession: async (request) => (await loadAgentSessions()).bringIn(services, request),
  } satisfies Partial<Handlers>;
}

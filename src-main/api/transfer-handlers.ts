import path from 'node:path';
import { Refused } from '#contract/reply';
import type { ImportResult } from '#contract/transfer';
import { safeFileName } from '../attachments/message-parts';
import type { Client } from './audience';
import type { Desktop } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

const extensions = { markdown: 'md', jsonl: 'jsonl' } as const;

export function transferHandlers(services: Services, desktop: Desktop) {
  const { forks, exporter, importer, agentSessions, catalog } = services;
  /** Files whose import hit an id conflict. `importCopy` accepts only these, never an arbitrary path. */
  const conflicting = new Set<string>();

  async function runImport(files: readonly string[], asCopy: boolean, client: Client) {
    let shown = -1;
    const onProgress = (share: number): void => {
      const percent = Math.floor(share * 100);
      if (percent > shown) client.send({ type: 'import-progress', percent: (shown = percent) });
    };
    onProgress(0);
    const results: ImportResult[] = await importer.importSessions(files, { asCopy, onProgress });
    for (const { outcome, file } of results) if (outcome === 'conflict') conflicting.add(file);
    return results;
  }

  return {
    forkSession: ({ sessionId, position }) => forks.fork(sessionId, position),

    async exportSession({ sessionId, format }) {
      const name = safeFileName(
        `${catalog.get(sessionId).title.slice(0, 50)}.${extensions[format]}`,
      );
      const file = await desktop.chooseNewFile(name);
      if (file === null) return null;
      await exporter.exportSession(sessionId, format, file);
      return path.basename(file);
    },
    async importSessions(_, client) {
      const files = await desktop.chooseSessionFiles();
      return files.length > 0 ? runImport(files, false, client) : [];
    },
    importCopy({ file }, client) {
      if (!conflicting.delete(file)) throw new Refused('invalid', 'Choose that file again.');
      return runImport([file], true, client);
    },
    listAgentSessions: (request) => agentSessions.listAgentSessions(request),
    bringInAgentSession: (request) => agentSessions.bringIn(request),
  } satisfies Partial<Handlers>;
}

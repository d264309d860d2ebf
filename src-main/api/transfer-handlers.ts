import path from 'node:path';
import { Refused } from '#contract/reply';
import type { ImportResult } from '#contract/transfer';
import { safeFileName } from '../attachments/message-parts';
import type { BringInParts } from '../library/transfer/agent-sessions';
import type { ExportParts } from '../library/transfer/export';
import type { ForkParts } from '../library/transfer/fork';
import type { ImportParts } from '../library/transfer/import';
import type { Client } from './audience';
import type { Desktop } from './desktop';
import type { Handlers } from './router';

const extensions = { markdown: 'md', jsonl: 'jsonl' } as const;

const loadAgentSessions = () => import('../library/transfer/agent-sessions');

export type TransferHandlerParts = ForkParts & ExportParts & ImportParts & BringInParts;

export function transferHandlers(parts: TransferHandlerParts, desktop: Desktop) {
  const { catalog } = parts;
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
    const results: ImportResult[] = await importSessions(parts, files, { asCopy, onProgress });
    for (const { outcome, file } of results) if (outcome === 'conflict') conflicting.add(file);
    return results;
  }

  return {
    async forkSession({ sessionId, position }) {
      const { fork } = await import('../library/transfer/fork');
      return fork(parts, sessionId, position);
    },

    async exportSession({ sessionId, format }) {
      const name = safeFileName(
        `${catalog.get(sessionId).title.slice(0, 50)}.${extensions[format]}`,
      );
      const file = await desktop.chooseNewFile(name);
      if (file === null) return null;
      const { exportSession } = await import('../library/transfer/export');
      await exportSession(parts, sessionId, format, file);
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
    listAgentSessions: async (request) =>
      (await loadAgentSessions()).listAgentSessions(parts, request),
    bringInAgentSession: async (request) => (await loadAgentSessions()).bringIn(parts, request),
  } satisfies Partial<Handlers>;
}

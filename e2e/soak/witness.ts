// Watches the app's main process from the inside: which requests it acknowledges, and when it writes files.
// The soak sends these functions to that process as text, so they can use nothing else from this file.
import fs from 'node:fs';

/** The requests that main has acknowledged, each logged before its reply left. */
export class Acknowledgements {
  constructor(readonly file: string) {}

  of(...names: string[]) {
    const lines = fs.readFileSync(this.file, 'utf8').split('\n').slice(0, -1);
    return names.flatMap((name) =>
      lines.filter((line) => line.startsWith(`{"name":"${name}"`)).map((line) => JSON.parse(line)),
    );
  }
}

export function watchRequests({ ipcMain }, { channel, file }) {
  const { appendFileSync } = process.getBuiltinModule('node:fs');
  const { hash } = process.getBuiltinModule('node:crypto');
  const now = () => performance.timeOrigin + performance.now();
  const writing = /^(applyUndo|undoRewind|resolveUnfinishedUndo|changeSessions|saveFile)$/;
  const aboutDrafts = /^(saveDraft|saveComments|attachText|attachFile)$/;
  const aboutFolders = /^(keepFileEdit|saveFile|openShell|goToAddress)$/;

  const folderOf = (draftId) =>
    globalThis.withRows((all) =>
      all(`SELECT coalesce(worktrees.id, workspaces.id) AS id, coalesce(worktrees.path, workspaces.path) AS path
        FROM drafts JOIN workspaces ON workspaces.id = drafts.workspaceId
        LEFT JOIN sessions ON sessions.id = drafts.sessionId
        LEFT JOIN worktrees ON worktrees.id = sessions.worktreeId WHERE drafts.id = '${draftId}'`),
    )[0];

  const handle = ipcMain._invokeHandlers.get(channel);
  ipcMain.removeHandler(channel);
  globalThis.writingRequests = 0;
  ipcMain.handle(channel, async (event, name, payload) => {
    const writes = writing.test(name) ? 1 : 0;
    const folder = aboutFolders.test(name) && folderOf(payload.draftId);
    const askedAt = now();
    globalThis.writingRequests += writes;
    const reply = await handle(event, name, payload);
    globalThis.writingRequests -= writes;
    const log = (details) => appendFileSync(file, `${JSON.stringify({ name, ...details })}\n`);

    if (reply.ok && aboutDrafts.test(name)) {
      const { content, attachmentId, comments } = payload;
      const bytes = payload.text ?? payload.source?.bytes;
      log({ content, attachmentId, sha256: bytes && hash('sha256', bytes), comments });
    }
    if (reply.ok && (folder || (name === 'begin' && payload.notBefore))) {
      log({ payload, result: reply.value, folder, askedAt, at: now() });
    }
    return reply;
  });
}

/**
 * A write takes too short a time for a kill from outside to meet it. So once `momentsUntilKill` is set, the
 * process sends itself SIGKILL just before or just after it replaces or deletes a file of the user's.
 */
export function watchWrites() {
  const files = process.getBuiltinModule('node:fs');
  const pass = (target) => {
    const counts = globalThis.writingRequests > 0 && /\/(notes|made)\/[^./][^/]*$/.test(target);
    if (counts && --globalThis.momentsUntilKill === 0) process.kill(process.pid, 'SIGKILL');
  };
  const { renameSync } = files;
  const { rename, rm } = files.promises;
  files.renameSync = (from, to) => {
    pass(to);
    renameSync(from, to);
    pass(to);
  };
  files.promises.rename = async (from, to) => {
    pass(to);
    await rename(from, to);
    pass(to);
  };
  files.promises.rm = async (file, options) => {
    pass(file);
    await rm(file, options);
    pass(file);
  };
  process.getBuiltinModule('node:module').syncBuiltinESMExports();
}

import { shell, webContents, type Session } from 'electron';
import type { Browser } from '../../preview/browser';
import { partitionOf, saveCookies } from './partition';
import { PreviewView } from './preview-view';

export function electronBrowser(): Browser {
  const used = new Set<Session>();

  return {
    createView(folderId, listener) {
      const partition = partitionOf(folderId);
      used.add(partition);
      return new PreviewView(partition, listener);
    },

    watchClient(clientId, onGone, until) {
      const contents = webContents.fromId(clientId);
      contents
        ?.on('did-navigate', onGone)
        .on('render-process-gone', onGone)
        .on('destroyed', onGone);
      until.addEventListener('abort', () => {
        contents?.off('did-navigate', onGone).off('render-process-gone', onGone);
        contents?.off('destroyed', onGone);
      });
    },

    openOutside: (url) => shell.openExternal(url),

    async clear(folderId) {
      const partition = partitionOf(folderId);
      await Promise.all([partition.clearData(), partition.clearAuthCache()]);
      await partition.cookies.flushStore();
    },

    async flush() {
      for (const partition of used) partition.flushStorageData();
      await Promise.all([...used].map(saveCookies));
    },
  };
}

import type { Handlers } from './router';
import type { Services } from './services';

export function fileHandlers(services: Services) {
  const { browsing, saving, fileRecords, resolutionDrafts, drafts, restager } = services;
  return {
    findFiles: (request) => browsing.findFiles(request),
    listFolders: (request) => browsing.listFolders(request),
    searchFiles: (request) => browsing.searchFiles(request),
    lastOpenedFile: (request) => browsing.lastOpenedFile(request),
    openFile: (request) => browsing.openFile(request),
    rereadFile: (request) => browsing.rereadFile(request),
    keepFileEdit: (request) => browsing.keepFileEdit(request),
    dropFileEdit: ({ editId, revision }) => fileRecords.dropEdit(editId, revision),
    async saveFile(request) {
      const outcome = await restager.after(drafts.get(request.draftId), saving.saveFile(request));
      if (outcome.kind === 'saved') resolutionDrafts.forget(request.resolutions);
      return outcome;
    },
    readResolutions: ({ keys }) => resolutionDrafts.read(keys),
    keepResolution: ({ key, resolution }) => resolutionDrafts.keep(key, resolution),
  } satisfies Partial<Handlers>;
}

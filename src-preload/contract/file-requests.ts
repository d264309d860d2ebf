import { z } from 'zod';
import type { Resolutions } from './conflicts';
import type { FileOnDisk, FolderView, LineMatch, OpenedFile, SaveOutcome } from './files';
import { limits } from './limits';
import { request } from './request';
import { count, id, inFolder, listOf, name, resolution, resolutions } from './shapes';

const draftId = id;
const file = { draftId, path: inFolder };
const text = z.string().max(limits.viewedFileBytes);
const splices = listOf(z.tuple([count, count, text]).readonly());

/** The requests of the Files tab and the conflict view. `draftId` selects the folder. */
export const fileRequests = {
  /** The best matches for `@` and for Open file. An empty query lists recent and changed files first. */
  findFiles: request({ draftId, query: name }).returns<readonly string[]>(),
  /** Lists the folder's own entries, and those of the given subfolders. */
  listFolders: request({
    draftId,
    subfolders: listOf(inFolder, 1000),
    connects: z.boolean(),
  }).returns<FolderView>(),
  searchFiles: request({ draftId, phrase: name.min(1) }).returns<{
    readonly matches: readonly LineMatch[];
    readonly hasMore: boolean;
  }>(),
  lastOpenedFile: request({ draftId }).returns<string | null>(),
  openFile: request(file).returns<OpenedFile>(),
  /** Returns null if the file still has that stamp, or if its host is not connected. */
  rereadFile: request({ ...file, stamp: name }).returns<FileOnDisk | null>(),
  /**
   * Stores an unsaved edit. `base` is sent only with revision 1. Returns false if the stored edit
   * is not at the previous revision, because another window has changed or saved it.
   */
  keepFileEdit: request({
    ...file,
    editId: id,
    revision: count,
    base: text.optional(),
    splices,
  }).returns<boolean>(),
  /** Does nothing if the edit has since got a later revision. */
  dropFileEdit: request({ editId: id, revision: count }).returns(),
  saveFile: request({ ...file, base: text, splices, resolutions }).returns<SaveOutcome>(),

  /** The choices and the typed results that the user has made for these conflicts so far. */
  readResolutions: request({ keys: listOf(id) }).returns<Resolutions>(),
  keepResolution: request({ key: id, resolution }).returns(),
};

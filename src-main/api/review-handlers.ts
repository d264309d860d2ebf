import path from 'node:path';
import { Refused } from '#contract/reply';
import type { PublishingParts } from '../publishing/on-branch';
import { summarizeChanges, type ChangeSummaryParts } from '../review/change-summary';
import type { ListingParts } from '../review/listing';
import { getPlace } from '../review/place';
import { locateFiles } from '../review/references';
import type { RevertParts } from '../review/revert';
import { ReviewStore } from '../review/review-store';
import type { SettingsFile } from '../settings/settings-file';
import { checkFolder } from '../workspaces/workspace-store';
import type { Desktop } from './desktop';
import type { Handlers } from './router';

export type ReviewHandlerParts = ChangeSummaryParts &
  ListingParts &
  RevertParts &
  PublishingParts & { readonly settings: SettingsFile };

const loadListing = () => import('../review/listing');
const loadContent = () => import('../review/file-content');
const loadRevert = () => import('../review/revert');
const loadEditor = () => import('../review/editor');
const loadCommit = () => import('../publishing/commit');
const loadPush = () => import('../publishing/push');

export function reviewHandlers(parts: ReviewHandlerParts, desktop: Desktop) {
  const { settings } = parts;
  const reviews = new ReviewStore(parts.database);
  return {
    summarizeChanges: ({ draftId }) => summarizeChanges(parts, draftId),
    listChanges: async (request) => (await loadListing()).listChanges(parts, request),
    readDiff: async (request) => (await loadContent()).readDiff(parts, request),
    locateFiles: (request) => locateFiles(parts, request),
    revertChange: async (request) => (await loadRevert()).revertChange(parts, request),
    readReview: ({ draftId }) => reviews.read(draftId),
    keepReview: (request) => reviews.keep(request),

    async openInEditor({ draftId, path: inFolder, line }) {
      const { host, cwd } = getPlace(parts, draftId).folder;
      if (!host.isLocal) {
        throw new Refused('unavailable', 'That file is on another machine than your editor.');
      }
      const file = path.join(cwd, inFolder ?? '');
      if (!inFolder) await checkFolder({ host, cwd });
      else if ((await host.placeIn(cwd, file)) === null || (await host.kindOf(file)) !== 'file') {
        throw new Refused('not_found', `${inFolder} is not a file of this folder.`);
      }
      const { openInEditor } = await loadEditor();
      if (await openInEditor(host, settings.current.editor, file, line)) return;
      await (inFolder ? desktop.openWithoutRunning(file) : desktop.openPath(file));
    },

    prepareCommit: async ({ draftId }) => (await loadCommit()).prepareCommit(parts, draftId),
    saveCommitMessage: ({ draftId, message }) =>
      reviews.keepMessage(draftId, { commitMessage: message, committedOn: null }),
    commit: async (request) => (await loadCommit()).commit(parts, request),
    push: async (request) => (await loadPush()).push(parts, request),
    createPullRequest: async (request) =>
      (await loadPush()).createPullRequest(parts, request, (page) => desktop.openInBrowser(page)),
  } satisfies Partial<Handlers>;
}

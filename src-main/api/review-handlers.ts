import path from 'node:path';
import { Refused } from '#contract/reply';
import { checkFolder } from '../workspaces/workspace-store';
import type { Desktop } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

const loadEditor = () => import('../review/editor');

export function reviewHandlers(services: Services, desktop: Desktop) {
  const { review, reviews, listing, diffs, reverts, settings } = services;
  const { sentComments, viewedMarks, lineHistory, drafts, restager } = services;
  return {
    summarizeChanges: ({ draftId }) => review.summarizeChanges(draftId),
    listChanges: (request) => listing.listChanges(request),
    readDiff: (request) => diffs.readDiff(request),
    locateFiles: (request) => review.locateFiles(request),
    revertChange: (request) =>
      restager.after(drafts.get(request.draftId), reverts.revertChange(request)),
    listSentComments: ({ draftId }) => sentComments.listSentComments(draftId),
    resolveComment: ({ draftId, commentId }) => sentComments.resolveComment(draftId, commentId),
    markViewed: (request) => viewedMarks.markViewed(request),
    findTurnOfLine: (request) => lineHistory.findTurnOfLine(request),
    readReview: ({ draftId }) => reviews.read(draftId),
    saveReview: (request) => reviews.keep(request),

    async openInEditor({ draftId, path: inFolder, line }) {
      const { host, cwd } = review.getReviewContext(draftId).folder;
      if (!host.isLocal) {
        throw new Refused(
          'unavailable',
          'That file is on a remote host, so your editor cannot open it.',
        );
      }
      const file = path.join(cwd, inFolder ?? '');
      if (!inFolder) await checkFolder({ host, cwd });
      else if (
        (await host.disk.placeIn(cwd, file)) === null ||
        (await host.disk.kindOf(file)) !== 'file'
      ) {
        throw new Refused('not_found', `${inFolder} is not a file in this folder.`);
      }
      const { openInEditor } = await loadEditor();
      if (await openInEditor(host, settings.current.editor, file, line)) return;
      await (inFolder ? desktop.openWithoutRunning(file) : desktop.openPath(file));
    },
  } satisfies Partial<Handlers>;
}

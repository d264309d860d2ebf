import type { Services } from './api/services';
import { lazyService, service } from './base/service';
import { changeSessions } from './library/change-sessions';
import { locateProject, removeProject } from './library/projects';
import { searchSessions, findInSession } from './library/search';
import { changeOperation } from './operations/actions';
import { begin, installAgent, resumeTurn } from './operations/sender';
import type { Parts } from './parts';
import { findTurnPorts } from './preview/turn-ports';
import { summarizeChanges } from './review/change-summary';
import { getReviewContext } from './review/review-context';
import { locateFiles } from './review/file-references';
import { FileRecords } from './review/files/file-records';
import { ReviewStore } from './review/review-store';
import { listSentComments, noteSent, resolveComment } from './review/sent-comments';
import { ResolutionDrafts } from './undo/conflicts/resolution-drafts';

/** Builds each feature once, on the parts that it needs. The request handlers get the result. */
export function buildServices(parts: Parts): Services {
  const { database, hosts, ledger, settings, providers, workspaces, blobs, attachments } = parts;
  const { drafts, agents, index, journal, catalog, turns, continuities, folders, worktrees } =
    parts;
  const { changeSets, stores, folderLocks, unfinishedUndos, checkpointer, keeper, locks } = parts;
  const { memory, earlyStart, consultant, admission, controllers, operations, dispatcher } = parts;
  const { setUps, terminals, eraser, assembler, version, log } = parts;
  const { branches, pullRequests, draftActions, publish, checkParts, autoChecks } = parts;

  const reviews = new ReviewStore(database);
  const fileRecords = new FileRecords(database);
  const resolutionDrafts = new ResolutionDrafts(database);

  const sessions = {
    database,
    catalog,
    drafts,
    journal,
    turns,
    workspaces,
    worktrees,
    folders,
    log,
  };
  const checkpoints = { changeSets, stores, folderLocks, unfinishedUndos, checkpointer };
  const running = { controllers, dispatcher, locks };

  const queue = { ...sessions, operations, dispatcher, admission, agents, setUps, earlyStart };
  const undo = { ...sessions, ...checkpoints, ...running, continuities, memory, resolutionDrafts };
  const review = { ...sessions, ...checkpoints, hosts };
  const files = { ...review, fileRecords };
  const publishing = {
    ...queue,
    ...undo,
    branches,
    pullRequests,
    draftActions,
    consultant,
    hosts,
    settings,
    publish,
  };
  const upkeep = {
    ...review,
    ...running,
    earlyStart,
    ledger,
    settings,
    terminals,
    stopChecks: parts.stopChecks,
    forgetPreview: parts.forgetPreview,
  };
  const transfer = { ...sessions, locks, assembler, eraser, attachments, blobs };

  return {
    database,
    hosts,
    ledger,
    settings,
    providers,
    workspaces,
    blobs,
    attachments,
    reader: parts.reader,
    drafts,
    agents,
    journal,
    catalog,
    choices: parts.choices,
    folders,
    unfinishedUndos,
    earlyStart,
    consultant,
    asides: parts.asides,
    controllers,
    operations,
    dispatcher,
    setUps,
    terminals,
    previews: parts.previews,
    reviews,
    restager: parts.restager,
    fileRecords,
    resolutionDrafts,
    draftActions,
    autoChecks,

    queue: service({ begin, installAgent, resumeTurn, changeOperation }, queue),
    library: service(
      { changeSessions, searchSessions, findInSession, locateProject, removeProject },
      { ...upkeep, keeper, index, eraser, asides: parts.asides },
    ),
    review: service({ summarizeChanges, locateFiles, getReviewContext }, review),
    sentComments: service(
      { listSentComments, noteSent, resolveComment },
      { drafts, operations, attachments, reviews },
    ),
    turnPorts: service({ findTurnPorts }, { drafts, catalog, folders, controllers }),
    undo: lazyService(() => import('./undo/undo'), undo),
    apply: lazyService(() => import('./worktrees/apply/apply-job'), undo),
    worktreeActions: lazyService(() => import('./worktrees/worktree-actions'), upkeep),
    terminalActions: lazyService(() => import('./terminals/terminal-actions'), {
      ...queue,
      terminals,
      settings,
    }),
    listing: lazyService(() => import('./review/listing'), review),
    diffs: lazyService(() => import('./review/file-content'), review),
    viewedMarks: lazyService(
      async () => ({ markViewed: (await import('./review/since-viewed')).markViewed }),
      review,
    ),
    lineHistory: lazyService(() => import('./review/line-history'), review),
    browsing: lazyService(() => import('./review/files/browsing'), files),
    saving: lazyService(() => import('./review/files/saving'), files),
    reverts: lazyService(() => import('./review/revert'), undo),
    landing: lazyService(() => import('./publishing/landing'), publishing),
    checks: lazyService(() => import('./checks/check-actions'), { ...checkParts, autoChecks }),
    forks: lazyService(() => import('./library/transfer/fork'), transfer),
    retries: lazyService(() => import('./library/transfer/try-again'), {
      ...transfer,
      changeSets,
      stores,
      keeper,
    }),
    exporter: lazyService(() => import('./library/transfer/export'), transfer),
    importer: lazyService(() => import('./library/transfer/import'), transfer),
    agentSessions: lazyService(() => import('./library/transfer/agent-sessions'), {
      ...transfer,
      agents,
      consultant,
      continuities,
    }),
    mcpChecks: lazyService(() => import('./runtimes/mcp/mcp-check'), { providers, version }),
    checkpointSpace: async () =>
      new (await import('./housekeeping/checkpoint-space')).CheckpointSpace({
        ...review,
        settings,
      }),
  };
}

import { z } from 'zod';
import { asideRequests } from './aside-requests';
import { checkRequests } from './check-requests';
import type { Attachment, ImageWork } from './attachment';
import type { UnfinishedUndo } from './changes';
import type { Draft, DraftBase, DraftSummary, Message, SaveResult } from './draft';
import { fileRequests } from './file-requests';
import { landingRequests } from './landing-requests';
import { libraryRequests, type SessionPage } from './library-requests';
import { sidebarWidths } from './limits';
import type { Operation } from './operation';
import { previewRequests } from './preview-requests';
import { request } from './request';
import type { PanelLayout } from './review';
import { reviewRequests } from './review-requests';
import type { Activity, Choice, Session, SidebarLayout, Workspace } from './session';
import type { Setup } from './settings';
import { settingsRequests } from './settings-requests';
import {
  answer,
  bytes,
  content,
  count,
  draftWrite,
  id,
  listOf,
  name,
  operationAction,
  path,
  permissionMode,
  profile,
  sessionId,
} from './shapes';
import type { TerminalLayout, TerminalTab } from './terminal';
import { terminalRequests } from './terminal-requests';
import type { ReadingPlace, TranscriptPage } from './transcript';
import { undoRequests } from './undo-requests';
import { worktreeRequests } from './worktree-requests';

export interface OpenedDraft {
  readonly draft: Draft;
  readonly session: Session | null;
}

export interface Startup {
  readonly pages: readonly SessionPage[];
  readonly opened: OpenedDraft;
  readonly workspaces: readonly Workspace[];
  readonly drafts: readonly DraftSummary[];
  readonly setup: Setup;
  readonly sidebar: SidebarLayout;
  readonly panel: PanelLayout;
  readonly terminals: readonly TerminalTab[];
  readonly terminalLayout: TerminalLayout;
  readonly unfinishedUndos: readonly UnfinishedUndo[];
  /** The saved scroll position in the transcript. Null means the end. */
  readonly place: ReadingPlace | null;
}

export interface Begun extends OpenedDraft {
  readonly operation: Operation;
  /** The draft's version right after the send. Later edits are saved against it. */
  readonly base: DraftBase;
  /** Why a message that was to be steered waits in the queue instead. */
  readonly notSteered?: string;
}

export interface SessionDetail {
  readonly transcript: TranscriptPage;
  readonly operations: readonly Operation[];
  readonly activity: Activity;
}

/** Every request of the bridge: its payload's schema and its result's type. */
export const requests = {
  start: request({}).returns<Startup>(),

  openDraft: request({
    target: z.union([
      z.object({ workspaceId: id }),
      z.object({ sessionId }),
      z.object({ draftId: id }),
    ]),
  }).returns<OpenedDraft>(),
  saveDraft: request({ ...draftWrite, copyId: id, content }).returns<SaveResult>(),
  saveCaret: request({ draftId: id, revision: count, caret: count }).returns(),
  discardDraft: request(draftWrite).returns<Draft>(),
  keepDraft: request({ draftId: id }).returns<Draft>(),
  resolveConflict: request({
    ...draftWrite,
    copyId: id,
    copyRevision: count,
    keep: z.enum(['draft', 'copy', 'both']),
  }).returns<Draft>(),
  setRestoreTarget: request({ draftId: id }).returns(),
  setReadingPlace: request({
    sessionId,
    place: z.object({ position: count, offset: z.number() }).nullable(),
  }).returns(),
  listCommands: request({ draftId: id, agentId: name }).returns<readonly Choice[]>(),
  listPrompts: request({}).returns<readonly Message[]>(),

  attachFile: request({
    attachmentId: id,
    name,
    workspaceId: id,
    sessionId: sessionId.nullable().optional(),
    source: z.union([z.object({ path: z.string().min(1) }), z.object({ bytes })]),
  }).returns<ImageWork>(),
  attachImage: request({
    attachmentId: id,
    image: z.union([z.enum(['original', 'undecodable']), bytes]),
  }).returns(),
  attachText: request({ attachmentId: id, name, text: z.string() }).returns(),
  readAttachments: request({ attachmentIds: z.array(id).max(1000) }).returns<Attachment[]>(),
  readAttachmentText: request({ attachmentId: id }).returns<string>(),

  begin: request({
    ...draftWrite,
    digest: id,
    steers: z.boolean().optional(),
    notBefore: z.int().positive().max(Date.UTC(3000)).optional(),
    /** The message is the reason for rejecting this waiting request. */
    rejects: id.optional(),
  }).returns<Begun>(),
  changeOperation: request({
    operationId: id,
    revision: count,
    action: operationAction,
  }).returns<Operation>(),

  readSession: request({ sessionId, around: count.optional() }).returns<SessionDetail>(),
  readTranscript: request({
    sessionId,
    position: count,
    side: z.enum(['before', 'after']),
  }).returns<TranscriptPage>(),
  resumeTurn: request({
    sessionId,
    turnId: id,
    profile,
    afterReset: z.boolean().optional(),
  }).returns<Operation>(),
  stopTurn: request({ sessionId, turnId: id }).returns(),
  answerAsk: request({ sessionId, askId: id, answer }).returns(),
  stopProcess: request({ sessionId, processId: id }).returns(),
  setPermissionMode: request({ sessionId, mode: permissionMode }).returns(),
  revokeGrant: request({ sessionId, grantId: id }).returns(),
  /** Records that the user picked this value, which cancels any `Move` away from it. */
  recordChoice: request({ sessionId, key: name, value: name }).returns(),
  fetchAgentOptions: request({ draftId: id, agentId: name }).returns(),

  ...libraryRequests,
  ...undoRequests,
  ...reviewRequests,
  ...fileRequests,
  ...checkRequests,
  ...asideRequests,
  ...landingRequests,
  ...worktreeRequests,
  ...terminalRequests,
  ...previewRequests,
  ...settingsRequests,

  openProject: request({
    remote: path.optional(),
    local: path.optional(),
  }).returns<Workspace | null>(),
  locateProject: request({
    workspaceId: id,
    remote: path.optional(),
    local: path.optional(),
  }).returns<Workspace | null>(),
  removeProject: request({ workspaceId: id, erasesDeleted: z.boolean() }).returns<number>(),
  repairWorkspace: request({ sessionId }).returns(),
  openInWorkspace: request({
    workspaceId: id,
    sessionId: sessionId.nullable(),
    file: path.optional(),
  }).returns(),

  setSidebar: request({
    isHidden: z.boolean(),
    folded: listOf(id),
    width: z.int().min(sidebarWidths.least).max(sidebarWidths.most),
  }).returns(),
  openLogs: request({}).returns(),
  openWindow: request({ draftId: id }).returns(),
  openSettingsFile: request({}).returns(),
  reportFlush: request({
    flushId: id,
    state: z.enum(['saving', 'saved', 'failed']),
    unsavedText: z.string(),
  }).returns(),
};

export type RequestName = keyof typeof requests;
export type Payload<Name extends RequestName> = z.infer<(typeof requests)[Name]['payload']>;
export type Result<Name extends RequestName> = Required<(typeof requests)[Name]>['result'];

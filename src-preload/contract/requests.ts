import { z } from 'zod';
import { asideRequests } from './aside-requests';
import { checkRequests } from './check-requests';
import type { Attachment, ImageWork } from './attachment';
import type { CheckpointUsage, UndoPreview, UnfinishedUndo } from './changes';
import type { Draft, DraftBase, DraftSummary, Message, SaveResult } from './draft';
import { fileRequests } from './file-requests';
import { landingRequests } from './landing-requests';
import { sidebarWidths } from './limits';
import type { Operation } from './operation';
import { previewRequests } from './preview-requests';
import { request } from './request';
import type { PanelLayout } from './review';
import { reviewRequests } from './review-requests';
import type { Activity, Choice, ListedShelf, Session, SidebarLayout, Workspace } from './session';
import type { ListedModel, McpTest, SettingsView, Setup } from './settings';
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
  resolutions,
  sessionChange,
  sessionId,
  shelf,
  undoTarget,
} from './shapes';
import type { TerminalLayout, TerminalTab } from './terminal';
import { terminalRequests } from './terminal-requests';
import type { ReadingPlace, TranscriptPage } from './transcript';
import type { AgentSession, ImportResult } from './transfer';
import type { RemovalQuestion } from './worktree';
import { worktreeRequests } from './worktree-requests';

export interface OpenedDraft {
  readonly draft: Draft;
  readonly session: Session | null;
}

export interface SessionPage {
  readonly workspaceId: string;
  readonly shelf: ListedShelf;
  readonly sessions: readonly Session[];
  readonly hasMore: boolean;
}

export interface SearchHit {
  readonly session: Session;
  /** The newest message that matches. Null if only the title does. */
  readonly message: { readonly position: number; readonly snippet: string } | null;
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

  listSessions: request({
    workspaceId: id,
    shelf,
    before: z.object({ isPinned: z.boolean(), updatedAt: count, id }).optional(),
  }).returns<SessionPage>(),
  /** Returns null, or a question for each worktree that was not removed and each chat with a busy terminal. */
  changeSessions: request({
    sessionIds: z.array(sessionId).max(100_000),
    change: sessionChange,
    /** The paths from a `RemovalQuestion` that the user has agreed to lose. */
    agreed: listOf(path).optional(),
  }).returns<readonly RemovalQuestion[] | null>(),
  searchSessions: request({ query: name }).returns<readonly SearchHit[]>(),
  findInSession: request({ sessionId, phrase: name.min(1) }).returns<readonly number[]>(),
  forkSession: request({ sessionId, position: count }).returns<Session>(),
  exportSession: request({ sessionId, format: z.enum(['markdown', 'jsonl']) }).returns<
    string | null
  >(),
  importSessions: request({}).returns<readonly ImportResult[]>(),
  importCopy: request({ file: path }).returns<readonly ImportResult[]>(),
  listAgentSessions: request({ workspaceId: id, agentId: name }).returns<readonly AgentSession[]>(),
  bringInAgentSession: request({
    workspaceId: id,
    agentId: name,
    agentSessionId: name,
    title: name,
  }).returns<Session>(),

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

  skipCheckpoint: request({ sessionId, turnId: id }).returns(),
  previewUndo: request({
    sessionId,
    target: undoTarget,
    resolutions: resolutions.optional(),
  }).returns<UndoPreview>(),
  applyUndo: request({
    sessionId,
    target: undoTarget,
    /** The paths that the user saw. The request is refused if other files are now affected. */
    shown: listOf(path),
    /** The unticked paths, or `all` to rewind only the conversation. */
    skipped: z.union([listOf(path), z.literal('all')]),
    /** The tokens of the files that the user ticked even though the preview showed a `caution`. */
    forced: listOf(id),
    /** Every conflict in a ticked file needs a resolution, or the request is refused. */
    resolutions: resolutions.optional(),
    /** Do not abort the git operation, such as a merge, that the turn began. */
    keepsOperation: z.boolean().optional(),
  }).returns(),
  keepMine: request({ sessionId, turnId: id }).returns(),
  undoRewind: request({ sessionId, position: count }).returns(),
  /** Reads one page of the items that a rewind hid. */
  readRewound: request({ sessionId, position: count, after: count }).returns<TranscriptPage>(),
  resolveUnfinishedUndo: request({
    undoId: id,
    choice: z.enum(['finish', 'go-back', 'leave']),
  }).returns(),
  measureCheckpoints: request({}).returns<readonly CheckpointUsage[]>(),
  clearCheckpoints: request({ workspaceId: id }).returns(),

  ...reviewRequests,
  ...fileRequests,
  ...checkRequests,
  ...asideRequests,
  ...landingRequests,
  ...worktreeRequests,
  ...terminalRequests,
  ...previewRequests,

  findAgents: request({ workspaceId: id.optional() }).returns(),
  installAgent: request({
    requestId: id,
    agentId: name,
    workspaceId: id,
    sessionId: sessionId.nullable(),
  }).returns<Operation>(),
  changeSetting: request({
    // A number is an array index, and -1 appends.
    key: z
      .array(z.union([name, z.int().min(-1)]))
      .min(1)
      .max(4),
    value: z.json().optional(),
  }).returns(),
  readSettings: request({}).returns<SettingsView>(),
  setProviderKey: request({
    providerId: name,
    key: z.string().trim().max(10_000).nullable(),
  }).returns(),
  listModels: request({ providerId: name }).returns<readonly ListedModel[]>(),
  testModel: request({ model: name }).returns(),
  testMcpServer: request({ server: name }).returns<McpTest>(),
  /** Replies after the user has approved the sign-in in the browser. */
  signInToMcpServer: request({ server: name }).returns(),
  signOutOfMcpServer: request({ server: name }).returns(),
  /** Adds a settings entry for another account of this agent. */
  addAccount: request({ agentId: name }).returns(),
  /** Stores the key for one sign-in method. An empty key deletes the stored key. */
  setAgentKey: request({
    agentId: name,
    methodId: name,
    key: z.string().trim().max(10_000),
  }).returns(),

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

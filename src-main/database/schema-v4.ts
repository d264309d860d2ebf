/**
 * Released, and so never edited. `docs/internals/architecture.md` says which module writes each table.
 */
export const schemaV4 = `
-- workspaces/
CREATE TABLE workspaces (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  path TEXT UNIQUE,
  -- 0 while only an imported file has named the path.
  isConfirmed INTEGER NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;

CREATE INDEX workspaces_in_order ON workspaces (createdAt);

INSERT INTO workspaces VALUES ('standalone', 'Chats', NULL, 1, 0);

-- The chats' directories, and under the empty name their root. Null until it has been made.
CREATE TABLE directories (
  name TEXT PRIMARY KEY,
  device TEXT,
  inode TEXT
) STRICT;

-- attachments/
CREATE TABLE attachments (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  revision INTEGER NOT NULL,
  content TEXT NOT NULL,
  -- Set while it is being read: what it becomes if the reading is cut short.
  fallback TEXT,
  -- Set once a sent message holds it. Its content is then final.
  sealed INTEGER NOT NULL DEFAULT 0,
  updatedAt INTEGER NOT NULL
) STRICT;

CREATE INDEX attachments_unsettled ON attachments (id) WHERE fallback IS NOT NULL;

-- drafts/
CREATE TABLE drafts (
  id TEXT PRIMARY KEY,
  workspaceId TEXT NOT NULL REFERENCES workspaces,
  sessionId TEXT REFERENCES sessions (id) ON DELETE CASCADE,
  role TEXT NOT NULL CHECK (role IN ('active', 'kept', 'edit')),
  revision INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  preview TEXT,
  -- The digest of the message last sent from it.
  sent TEXT,
  content TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX drafts_of_workspace ON drafts (workspaceId)
  WHERE role = 'active' AND sessionId IS NULL;
CREATE UNIQUE INDEX drafts_of_session ON drafts (sessionId) WHERE role = 'active';
CREATE INDEX drafts_by_session ON drafts (sessionId);
CREATE INDEX drafts_with_content ON drafts (role) WHERE preview IS NOT NULL;

CREATE TABLE conflict_copies (
  id TEXT PRIMARY KEY,
  draftId TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
  revision INTEGER NOT NULL,
  content TEXT NOT NULL
) STRICT;

CREATE INDEX conflict_copies_of_draft ON conflict_copies (draftId);

CREATE TABLE restore_target (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  draftId TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE
) STRICT;

-- operations/
CREATE TABLE operations (
  id TEXT PRIMARY KEY,
  requestId TEXT NOT NULL UNIQUE,
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  phase TEXT NOT NULL,
  revision INTEGER NOT NULL,
  position INTEGER NOT NULL,
  -- What was captured, and where its draft then stood. Null if it came from no draft.
  draftId TEXT,
  draftRevision INTEGER,
  draftGeneration INTEGER,
  digest TEXT,
  failure TEXT,
  editDraftId TEXT,
  snapshotVersion INTEGER NOT NULL,
  snapshot TEXT NOT NULL
) STRICT;

CREATE INDEX operations_of_session ON operations (sessionId, position);
CREATE INDEX operations_by_phase ON operations (phase, sessionId, position);
CREATE INDEX operations_of_draft ON operations (draftId, draftGeneration);

-- sessions/
CREATE TABLE sessions (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE CHECK (id = lower(id)),
  workspaceId TEXT NOT NULL REFERENCES workspaces,
  title TEXT NOT NULL,
  -- The user gave the title.
  isNamed INTEGER NOT NULL DEFAULT 0,
  -- No foreign key: a fork outlives its parent.
  parentId TEXT CHECK (parentId = lower(parentId) AND parentId != id),
  shelf TEXT NOT NULL CHECK (shelf IN ('active', 'archived', 'deleted', 'incoming')),
  shelvedAt INTEGER NOT NULL,
  isPinned INTEGER NOT NULL DEFAULT 0,
  isUnread INTEGER NOT NULL DEFAULT 0,
  status TEXT NOT NULL DEFAULT 'idle',
  turnId TEXT,
  profile TEXT,
  usage TEXT,
  continuity TEXT,
  createdAt INTEGER NOT NULL,
  updatedAt INTEGER NOT NULL
) STRICT;

CREATE INDEX sessions_by_recency ON sessions (workspaceId, shelf, isPinned, updatedAt, id);
CREATE INDEX sessions_by_shelf ON sessions (shelf, shelvedAt);
CREATE INDEX sessions_by_continuity ON sessions (continuity ->> 'agentSessionId');
CREATE INDEX sessions_in_turn ON sessions (turnId) WHERE turnId IS NOT NULL;

CREATE TABLE journal (
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  sequence INTEGER NOT NULL,
  turnId TEXT,
  type TEXT NOT NULL,
  entry TEXT NOT NULL,
  PRIMARY KEY (sessionId, sequence)
) STRICT;

CREATE INDEX journal_contexts ON journal (sessionId, sequence) WHERE type = 'context';

CREATE TRIGGER journal_is_append_only BEFORE UPDATE ON journal
  BEGIN SELECT RAISE(ABORT, 'The journal is append-only'); END;

CREATE TABLE transcript (
  id INTEGER PRIMARY KEY,
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  key TEXT NOT NULL,
  position INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  turnId TEXT,
  needsIndexing INTEGER NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (sessionId, position),
  UNIQUE (sessionId, key)
) STRICT;

CREATE INDEX transcript_of_turn ON transcript (sessionId, turnId);
CREATE INDEX transcript_to_index ON transcript (id) WHERE needsIndexing = 1;

CREATE TABLE transcript_attachments (
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  attachmentId TEXT NOT NULL,
  PRIMARY KEY (sessionId, attachmentId)
) STRICT, WITHOUT ROWID;

CREATE VIRTUAL TABLE title_search USING fts5 (
  text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1'
);
CREATE VIRTUAL TABLE message_search USING fts5 (
  text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1'
);

CREATE TRIGGER title_leaves_search AFTER DELETE ON sessions
  BEGIN DELETE FROM title_search WHERE rowid = old.number; END;
CREATE TRIGGER message_leaves_search AFTER DELETE ON transcript
  BEGIN DELETE FROM message_search WHERE rowid = old.id; END;

-- runtimes/
CREATE TABLE agent_offers (
  agentId TEXT PRIMARY KEY,
  offer TEXT NOT NULL
) STRICT;

-- desktop/
CREATE TABLE layout (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT;

-- hosts/
CREATE TABLE processes (
  hostId TEXT NOT NULL,
  pid INTEGER NOT NULL,
  birth TEXT,
  marker TEXT NOT NULL,
  sessionId TEXT,
  PRIMARY KEY (marker, pid)
) STRICT;

CREATE INDEX processes_on_host ON processes (hostId);

-- Tells this data folder's processes on a shared host from those of a namesake on another machine.
CREATE TABLE marker_salt (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  salt TEXT NOT NULL
) STRICT;

INSERT INTO marker_salt VALUES (1, hex(randomblob(8)));
`;

/** From version 4 to 5. It leaves the tables of drafts and operations as they are. */
export const schemaV5 = `
CREATE TABLE worktrees (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  workspaceId TEXT NOT NULL REFERENCES workspaces,
  state TEXT NOT NULL CHECK (state IN ('absent', 'making', 'present', 'leaving')),
  -- These two are null until it is first made. The path is that of the folder that its sessions work in.
  branch TEXT,
  path TEXT,
  facts TEXT NOT NULL,
  -- What bringing it back and applying it need.
  kept TEXT NOT NULL
) STRICT;

-- Which of its possible folders a session works in. A project's path lies with the project, and a
-- chat's with the data folder, so that either can move.
ALTER TABLE sessions ADD COLUMN folderKind TEXT NOT NULL DEFAULT 'project'
  CHECK (folderKind IN ('project', 'private', 'worktree'));
ALTER TABLE sessions ADD COLUMN worktreeId TEXT REFERENCES worktrees (id)
  CHECK ((worktreeId IS NOT NULL) = (folderKind = 'worktree'));

CREATE INDEX sessions_by_worktree ON sessions (worktreeId) WHERE worktreeId IS NOT NULL;

UPDATE sessions SET folderKind = 'private' WHERE workspaceId = 'standalone';

ALTER TABLE sessions ADD COLUMN permissionMode TEXT
  CHECK (permissionMode IN ('read-only', 'ask', 'edits', 'allow'));
ALTER TABLE sessions ADD COLUMN moves TEXT NOT NULL DEFAULT '[]';
ALTER TABLE sessions ADD COLUMN grants TEXT NOT NULL DEFAULT '[]';

-- What the session's picker showed.
UPDATE sessions SET permissionMode = coalesce(
  (SELECT content ->> '$.profile.permissionMode' FROM drafts
   WHERE sessionId = sessions.id AND role = 'active'),
  profile ->> 'permissionMode'
);

CREATE TABLE turns (
  number INTEGER PRIMARY KEY,
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  id TEXT NOT NULL,
  -- Its message's place in the transcript. Null if the message never left.
  position INTEGER,
  -- Null for a shell command, and where it is not known.
  agentId TEXT,
  -- Null where nobody saw it: in version 4, in an agent's own history, and at a crash.
  startedAt INTEGER,
  endedAt INTEGER,
  -- Null while it runs.
  outcome TEXT CHECK (outcome IN ('completed', 'stopped', 'interrupted', 'failed')),
  -- Its agent's continuity record as it was before the message left. A rewind returns to that.
  continuityBefore TEXT,
  UNIQUE (sessionId, id)
) STRICT;

CREATE UNIQUE INDEX turns_unended ON turns (sessionId) WHERE outcome IS NULL;

INSERT INTO turns (sessionId, id, position, agentId, outcome)
  SELECT sessionId, logged.turnId, position,
    -- Version 4 names only the last agent. That ran the turn that it last saw, and all later ones.
    iif(position >= nullif(continuity ->> 'seen', 0) AND NOT isShell, continuity ->> 'agentId', NULL),
    iif(logged.turnId IS sessions.turnId, NULL, coalesce(outcome, 'interrupted'))
  FROM (
    SELECT sessionId, turnId,
      min(sequence) FILTER (WHERE type = 'message') AS position,
      max(entry ->> 'text' GLOB '!*' AND entry ->> 'text' NOT GLOB '![[]*')
        FILTER (WHERE type = 'message') AS isShell,
      max(iif(type = 'withdrawal', 'failed', entry ->> 'outcome')) AS outcome
    FROM journal
    WHERE type IN ('message', 'ending', 'withdrawal') AND turnId IS NOT NULL
    GROUP BY sessionId, turnId
  ) AS logged
  JOIN sessions ON sessions.id = sessionId
  ORDER BY sessionId, position;

-- A turn that was still starting has nothing in the journal.
INSERT OR IGNORE INTO turns (sessionId, id) SELECT id, turnId FROM sessions WHERE turnId IS NOT NULL;

DROP INDEX sessions_in_turn;
ALTER TABLE sessions DROP COLUMN turnId;

CREATE TABLE continuities (
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  agentId TEXT NOT NULL,
  agentSessionId TEXT NOT NULL,
  since INTEGER NOT NULL,
  seen INTEGER NOT NULL,
  -- The agent's id for the last message that it may remember. Its session is forked there.
  forkAt TEXT,
  PRIMARY KEY (sessionId, agentId)
) STRICT, WITHOUT ROWID;

CREATE INDEX continuities_by_agent_session ON continuities (agentSessionId);

INSERT INTO continuities (sessionId, agentId, agentSessionId, since, seen)
  SELECT id, continuity ->> 'agentId', continuity ->> 'agentSessionId', 0, continuity ->> 'seen'
  FROM sessions WHERE continuity IS NOT NULL;

DROP INDEX sessions_by_continuity;
ALTER TABLE sessions DROP COLUMN continuity;

CREATE TABLE agent_commands (
  workspaceId TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
  agentId TEXT NOT NULL,
  commands TEXT NOT NULL,
  PRIMARY KEY (workspaceId, agentId)
) STRICT;

-- The position of the divider under which a rewind has folded the item.
ALTER TABLE transcript ADD COLUMN rewoundBy INTEGER;

CREATE INDEX transcript_rewound ON transcript (sessionId, rewoundBy, position, turnId)
  WHERE rewoundBy IS NOT NULL;

ALTER TABLE journal ADD COLUMN at INTEGER;
ALTER TABLE transcript ADD COLUMN at INTEGER;
ALTER TABLE transcript ADD COLUMN changedAt INTEGER;

-- What was added to an item since its body was written. The turn's next reply, or its ending, moves it in.
CREATE TABLE transcript_growth (
  itemId INTEGER NOT NULL REFERENCES transcript ON DELETE CASCADE,
  sequence INTEGER NOT NULL,
  changedAt INTEGER NOT NULL,
  -- Of this piece and those before it together.
  length INTEGER NOT NULL,
  -- As JSON, since a piece can end in half a character.
  text TEXT NOT NULL,
  PRIMARY KEY (itemId, sequence)
) STRICT, WITHOUT ROWID;

CREATE INDEX transcript_changes ON transcript (sessionId) WHERE key GLOB '*/changes';

-- Search also finds commands and changed files.
UPDATE transcript SET needsIndexing = 1 WHERE body ->> 'kind' IN ('execute', 'edit', 'delete', 'move');

CREATE TABLE rewinds (
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  -- The position of its divider.
  id INTEGER NOT NULL,
  -- What taking it back needs.
  state TEXT NOT NULL,
  PRIMARY KEY (sessionId, id)
) STRICT;

CREATE TABLE checkpoint_stores (
  id TEXT PRIMARY KEY,
  -- A project's, a chat's or a worktree's id.
  owner TEXT NOT NULL,
  hostId TEXT NOT NULL,
  usedAt INTEGER NOT NULL,
  -- Null if it has been used since it was last measured.
  bytes INTEGER,
  -- It was found damaged.
  isSetAside INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE UNIQUE INDEX checkpoint_stores_in_use ON checkpoint_stores (owner, hostId) WHERE isSetAside = 0;

CREATE TABLE turn_changes (
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  -- Or the id of a revert or an apply, which is undone as a turn is.
  turnId TEXT NOT NULL,
  storeId TEXT NOT NULL REFERENCES checkpoint_stores,
  takenAt INTEGER NOT NULL,
  -- Null until the closing checkpoint is taken.
  effect TEXT,
  opening TEXT NOT NULL,
  PRIMARY KEY (sessionId, turnId)
) STRICT;

CREATE INDEX turn_changes_in_store ON turn_changes (storeId, takenAt);
CREATE INDEX turn_changes_unclosed ON turn_changes (sessionId) WHERE effect IS NULL;

CREATE TABLE unfinished_undos (
  id TEXT PRIMARY KEY,
  sessionId TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  storeId TEXT NOT NULL REFERENCES checkpoint_stores,
  plan TEXT NOT NULL
) STRICT;

CREATE INDEX unfinished_undos_in_store ON unfinished_undos (storeId);

-- What the Changes panel keeps for a draft's page.
CREATE TABLE reviews (
  draftId TEXT PRIMARY KEY REFERENCES drafts ON DELETE CASCADE,
  commitMessage TEXT,
  -- The commit that HEAD was at when that message was given to git, or '' if there was none.
  committedOn TEXT,
  scope TEXT NOT NULL DEFAULT 'null',
  viewed TEXT NOT NULL DEFAULT '[]'
) STRICT;
`;

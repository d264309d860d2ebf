import type Sqlite from 'better-sqlite3';
import { convertChangeSets } from './v5-change-sets';

const setUpOpening = (message: string): string =>
  `json_object('type', 'opening', 'origin', 'set-up', 'text', ltrim(substr(${message} ->> 'text', 2)))`;

const additions = `
-- Totals of what the session's turns have changed, as the review counts them.
ALTER TABLE sessions ADD COLUMN added INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN uncertainFiles INTEGER NOT NULL DEFAULT 0;

UPDATE sessions SET (added, removed) = (
  SELECT coalesce(sum(body ->> 'added'), 0), coalesce(sum(body ->> 'removed'), 0)
  FROM transcript INDEXED BY transcript_changes
  WHERE sessionId = sessions.id AND key GLOB '*/changes' AND body ->> 'undone' < body ->> 'count'
);

DROP INDEX transcript_changes;

-- Version 5 did not record which file versions a commit was for, so a pending commit must be redone.
UPDATE operations
SET snapshot = json_set(snapshot, '$.script.files', json('[["Something that you ticked", "unknown"]]'))
WHERE phase <> 'accepted' AND snapshot ->> '$.script.steps[#-1].args[0]' = 'commit';

-- The column loses its CHECK, since an agent's own mode can now be a session's permission mode.
ALTER TABLE sessions RENAME COLUMN permissionMode TO checkedPermissionMode;
ALTER TABLE sessions ADD COLUMN permissionMode TEXT;
UPDATE sessions SET permissionMode = checkedPermissionMode;
ALTER TABLE sessions DROP COLUMN checkedPermissionMode;

-- A message that version 4 queued kept a permission mode of its own. Now only the session has one,
-- so the session takes the stricter mode.
WITH modes (rank, mode) AS (VALUES (0, 'read-only'), (1, 'ask'), (2, 'edits'), (3, 'allow'))
UPDATE sessions SET permissionMode = (
  SELECT mode FROM modes
  WHERE mode = sessions.permissionMode OR mode IN (
    SELECT snapshot ->> '$.profile.permissionMode' FROM operations
    WHERE sessionId = sessions.id AND snapshotVersion = 1 AND snapshot ->> 'followsPicker' IS NULL
      AND phase NOT IN ('accepted', 'dismissed', 'cancelled')
  )
  ORDER BY rank LIMIT 1
);
UPDATE operations SET snapshot = json_remove(snapshot, '$.followsPicker') WHERE snapshotVersion = 1;

-- Version 5 stored a worktree's set-up as a "!" message with a flag.
DROP TRIGGER journal_is_append_only;
UPDATE journal SET type = 'opening', entry = ${setUpOpening('entry')}
WHERE type = 'message' AND entry ->> 'isSetUp';
UPDATE journal SET entry = json_set(entry, '$.body', ${setUpOpening("entry -> 'body'")})
WHERE type = 'item' AND entry ->> '$.body.isSetUp';
CREATE TRIGGER journal_is_append_only BEFORE UPDATE ON journal
  BEGIN SELECT RAISE(ABORT, 'The journal is append-only'); END;
UPDATE transcript SET body = ${setUpOpening('body')}, needsIndexing = 1 WHERE body ->> 'isSetUp';

-- The sidebar's width moves into the rest of the sidebar's layout.
INSERT OR IGNORE INTO layout (name, value)
SELECT 'sidebar', '{"isHidden":false,"folded":[]}' FROM layout WHERE name = 'sidebarWidth';
UPDATE layout SET value = json_set(value, '$.width', coalesce(
  (SELECT CAST(value AS INTEGER) FROM layout WHERE name = 'sidebarWidth'), 256
)) WHERE name = 'sidebar';
DELETE FROM layout WHERE name = 'sidebarWidth';

-- A timed message is not sent before this time.
ALTER TABLE operations ADD COLUMN notBefore INTEGER;

-- A terminal's tab and its last lines. A folder's id is that of a project, a worktree or a chat.
CREATE TABLE terminals (
  id TEXT PRIMARY KEY,
  folderId TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('shell', 'run', 'command')),
  name TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT;

-- The address that a folder's preview last showed.
CREATE TABLE previews (folderId TEXT PRIMARY KEY, address TEXT NOT NULL) STRICT;

UPDATE layout SET value = json_set(value, '$.tab', 'changes') WHERE name = 'panel';

-- An unsaved edit of a file. Its base is in a table of its own, because the edit is rewritten at each key.
CREATE TABLE file_edits (
  id TEXT PRIMARY KEY,
  folderId TEXT NOT NULL,
  path TEXT NOT NULL,
  revision INTEGER NOT NULL,
  splices TEXT NOT NULL,
  changedAt INTEGER NOT NULL
) STRICT;

CREATE INDEX file_edits_by_path ON file_edits (folderId, path);

CREATE TABLE file_edit_bases (
  id TEXT PRIMARY KEY REFERENCES file_edits ON DELETE CASCADE,
  base TEXT NOT NULL
) STRICT;

CREATE TABLE branches (
  workspaceId TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
  branch TEXT NOT NULL,
  record TEXT NOT NULL,
  PRIMARY KEY (workspaceId, branch)
) STRICT;

-- localStage is what git says. stage, which the sidebar shows, also takes the pull request into account.
CREATE TABLE session_stages (
  sessionId TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  branch TEXT NOT NULL,
  head TEXT,
  localStage TEXT,
  stage TEXT
) STRICT;

CREATE INDEX session_stages_by_branch ON session_stages (branch);

-- A result holds for the command and the fingerprint of the files, in any folder of the project.
CREATE TABLE check_results (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  workspaceId TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
  command TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  folderId TEXT NOT NULL,
  sessionId TEXT,
  turnId TEXT,
  hasPassed INTEGER NOT NULL,
  endedAt INTEGER NOT NULL,
  tookMs INTEGER NOT NULL,
  note TEXT,
  output TEXT NOT NULL
) STRICT;

CREATE INDEX check_results_in_project ON check_results (workspaceId);

CREATE TABLE session_checks (
  sessionId TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  folderId TEXT NOT NULL,
  status TEXT NOT NULL
) STRICT;

CREATE INDEX session_checks_in_folder ON session_checks (folderId);
CREATE INDEX session_checks_by_status ON session_checks (status);

CREATE TABLE recent_files (folderId TEXT NOT NULL, path TEXT NOT NULL, UNIQUE (folderId, path)) STRICT;

-- What the user has chosen or typed for a conflict that has not been written yet.
CREATE TABLE resolution_drafts (
  key TEXT PRIMARY KEY,
  resolution TEXT NOT NULL,
  changedAt INTEGER NOT NULL
) STRICT;

-- The version of a file that the user last marked as viewed. It is JSON null for a deleted file.
CREATE TABLE viewed_files (
  draftId TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
  path TEXT NOT NULL,
  storeId TEXT NOT NULL REFERENCES checkpoint_stores ON DELETE CASCADE,
  version TEXT NOT NULL,
  PRIMARY KEY (draftId, path)
) STRICT;

CREATE INDEX viewed_files_in_store ON viewed_files (storeId);

-- The ids of the sent comments that the user has resolved.
ALTER TABLE reviews ADD COLUMN resolved TEXT NOT NULL DEFAULT '[]';

CREATE TABLE change_sets (
  number INTEGER PRIMARY KEY,
  -- An Apply outlives its session for as long as a fork works in the same worktree.
  sessionId TEXT REFERENCES sessions (id) ON DELETE SET NULL,
  -- For a turn, the turn's id.
  id TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('turn', 'revert', 'apply', 'set-up', 'attachment', 'save')),
  storeId TEXT NOT NULL REFERENCES checkpoint_stores,
  -- Set if the worktree's next Apply needs this change set.
  worktreeId TEXT REFERENCES worktrees (id) ON DELETE CASCADE,
  takenAt INTEGER NOT NULL,
  -- When the change set was last undone, redone or written.
  writtenAt INTEGER,
  hasOwnChanges INTEGER NOT NULL,
  -- A turn's opening checkpoint, and its closing or most recent checkpoint.
  opening TEXT,
  last TEXT,
  -- Git's state when the turn began. Null once the turn has its closing checkpoint.
  progress TEXT,
  changes TEXT NOT NULL,
  UNIQUE (sessionId, id)
) STRICT;

CREATE INDEX change_sets_in_store ON change_sets (storeId, takenAt);
CREATE INDEX change_sets_unclosed ON change_sets (sessionId) WHERE progress IS NOT NULL;
CREATE INDEX change_sets_of_worktree ON change_sets (worktreeId) WHERE worktreeId IS NOT NULL;

-- Data to copy into a store when it is next used: a whole v5 store, or a single blob.
CREATE TABLE store_imports (
  number INTEGER PRIMARY KEY,
  storeId TEXT NOT NULL REFERENCES checkpoint_stores,
  olderStoreId TEXT,
  content TEXT,
  CHECK ((olderStoreId IS NULL) <> (content IS NULL))
) STRICT;

CREATE INDEX store_imports_by_store ON store_imports (storeId);
`;

const removals = `
DROP TABLE turn_changes;
DELETE FROM checkpoint_stores WHERE id IN (SELECT olderStoreId FROM store_imports);
DROP INDEX checkpoint_stores_in_use;
ALTER TABLE checkpoint_stores DROP COLUMN isSetAside;
CREATE UNIQUE INDEX checkpoint_stores_by_owner ON checkpoint_stores (owner, hostId);
`;

export function migrateToV6(connection: Sqlite.Database): void {
  connection.exec(additions);
  convertChangeSets(connection);
  connection.exec(removals);
}

-- Requests gain their details, a JSON object, and their holds, a JSON array.
--
-- secure_delete clears a deleted row, but not the copies that SQLite leaves behind as
-- it moves rows between pages. Only the start of a row is ever moved, and that is less
-- than a page. So a page of padding comes before whatever could quote a call.
ALTER TABLE approvals RENAME TO old_approvals;
CREATE TABLE approvals (
	key             BLOB NOT NULL UNIQUE,
	id              TEXT NOT NULL UNIQUE,
	status          TEXT NOT NULL,
	grant           TEXT NOT NULL,
	server          TEXT NOT NULL,
	session         TEXT NOT NULL,
	tool            TEXT NOT NULL,
	policy          TEXT NOT NULL,
	policy_revision TEXT NOT NULL,
	rule            TEXT NOT NULL,
	created         INTEGER NOT NULL,
	expires         INTEGER NOT NULL,
	approver        TEXT NOT NULL,
	details         BLOB NOT NULL,
	padding         BLOB NOT NULL DEFAULT (zeroblob(1024)),
	reason          TEXT NOT NULL,
	note            TEXT NOT NULL,
	arguments       BLOB,
	commands        BLOB,
	holds           BLOB
) STRICT;
INSERT INTO approvals
	SELECT key, id, status, grant, server, session, tool, policy, policy_revision, rule, created, expires, approver,
		CAST(json_object('size', length(arguments) + length(commands)) AS BLOB), zeroblob(1024),
		reason, note, arguments, commands, NULL
	FROM old_approvals;
DROP TABLE old_approvals;
CREATE INDEX approvals_by_expiry ON approvals (expires);
CREATE INDEX approvals_by_grant ON approvals (grant, status, expires);

-- This has a row while the write-ahead log may hold a request that has been deleted.
CREATE TABLE unerased (id INTEGER PRIMARY KEY) STRICT;
INSERT INTO unerased SELECT 1 FROM pragma_user_version WHERE user_version > 0;
CREATE TRIGGER note_unerased AFTER DELETE ON approvals BEGIN
	INSERT OR IGNORE INTO unerased VALUES (1);
END;

-- Notes hold history and the other kinds of memory, in forms that the engine defines.
CREATE TABLE notes (
	key     TEXT NOT NULL UNIQUE,
	holder  TEXT NOT NULL,
	expires INTEGER NOT NULL,
	listed  INTEGER NOT NULL,
	value   BLOB NOT NULL
) STRICT;
CREATE INDEX notes_by_expiry ON notes (expires);
CREATE INDEX notes_by_holder ON notes (holder, expires);
CREATE TABLE note_holders (holder TEXT PRIMARY KEY, held INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TRIGGER count_note AFTER INSERT ON notes BEGIN
	INSERT INTO note_holders VALUES (new.holder, 1) ON CONFLICT DO UPDATE SET held = held + 1;
END;
CREATE TRIGGER uncount_note AFTER DELETE ON notes BEGIN
	UPDATE note_holders SET held = held - 1 WHERE holder = old.holder;
	DELETE FROM note_holders WHERE holder = old.holder AND held = 0;
END;

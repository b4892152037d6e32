-- Times are nanoseconds since the Unix epoch, and amounts are millionths.
-- The types in ../../tx.go say what the columns mean.

CREATE TABLE counters (
	id             INTEGER PRIMARY KEY AUTOINCREMENT,
	name           TEXT NOT NULL,
	window_seconds INTEGER NOT NULL,
	sliding        INTEGER NOT NULL,
	scope          TEXT NOT NULL,
	policy         TEXT NOT NULL,
	server         TEXT NOT NULL,
	grant          TEXT NOT NULL,
	session        TEXT NOT NULL,
	per            TEXT NOT NULL,
	holder         TEXT NOT NULL,
	latest         INTEGER NOT NULL,
	expires        INTEGER NOT NULL,
	total          INTEGER NOT NULL,
	max            INTEGER NOT NULL,
	UNIQUE (grant, name, per, session, server, policy, scope, window_seconds, sliding)
) STRICT;
CREATE INDEX counters_by_expiry ON counters (expires);
CREATE INDEX counters_by_holder ON counters (holder, expires);

CREATE TABLE entries (
	counter      INTEGER NOT NULL,
	expires      INTEGER NOT NULL,
	holder       TEXT NOT NULL,
	amount       INTEGER NOT NULL,
	total_before INTEGER NOT NULL,
	PRIMARY KEY (counter, expires)
) STRICT, WITHOUT ROWID;
CREATE INDEX entries_by_expiry ON entries (expires);
CREATE INDEX entries_by_holder ON entries (holder, expires);

-- How many rows of counters and entries name each holder.
CREATE TABLE holders (
	holder TEXT PRIMARY KEY,
	held   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE floors (
	slot  INTEGER PRIMARY KEY,
	floor INTEGER NOT NULL
) STRICT;

-- A posting is three big-endian 64-bit integers: counter, expires, amount.
-- Ids sort by time, which spares each spend an index on expires.
CREATE TABLE receipts (
	id          TEXT PRIMARY KEY,
	secret_hash BLOB NOT NULL,
	expires     INTEGER NOT NULL,
	postings    BLOB
) STRICT, WITHOUT ROWID;

-- The arguments are JSON as it was sent, and the commands a JSON array. They
-- come last, so that reading the other columns does not page through them.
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
	reason          TEXT NOT NULL,
	created         INTEGER NOT NULL,
	expires         INTEGER NOT NULL,
	approver        TEXT NOT NULL,
	note            TEXT NOT NULL,
	arguments       BLOB,
	commands        BLOB
) STRICT;
CREATE INDEX approvals_by_expiry ON approvals (expires);
CREATE INDEX approvals_by_grant ON approvals (grant, status, expires);

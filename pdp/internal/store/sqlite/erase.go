package sqlite

import (
	"context"
	"time"
)

// Erase implements [store.Store]. Deleting a request clears its pages, but their
// earlier contents stay in the file and in its write-ahead log until that is emptied.
func (s *Store) Erase(ctx context.Context, at time.Time) error {
	s.file.erasing.Store(true)
	defer s.file.erasing.Store(false)
	return s.Local.Erase(ctx, at)
}

// emptyLog needs the lock. If a reader, such as a backup, is in its way, the next
// [Store.Erase] of any process tries again.
func (f *file) emptyLog() {
	var unerased, blocked, frames, moved int
	if f.conn.get("SELECT count(*) FROM unerased", &unerased) != nil || unerased == 0 {
		return
	}
	if f.conn.get("PRAGMA wal_checkpoint(TRUNCATE)", &blocked, &frames, &moved) == nil && blocked == 0 {
		_, _ = f.conn.exec("DELETE FROM unerased") // If this fails, the log is emptied once more.
	}
}

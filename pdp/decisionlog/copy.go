package decisionlog

// CopyTo has a writer hand send each event, and each record once it is written. The answer to a call
// waits for send, which must return at once and keep nothing. Call it before the first write.
func (w *Writer) CopyTo(send func(Entry)) { w.send = send }

// copyRecord takes its record by value, so that a writer which copies nothing need not allocate one.
func (w *Writer) copyRecord(r Record, failed *error) {
	if r.Version = Version; *failed == nil {
		w.send(Entry{Record: &r})
	}
}

package service

import (
	"io"
	"testing"
)

func TestMessagesNeverWait(t *testing.T) {
	in, out := io.Pipe()
	m := NewMessages(out)
	const sent = 2 * maxQueuedMessages
	for range sent {
		_, _ = m.Write([]byte("x"))
	}
	kept := sent - int(m.Dropped())
	if _, err := io.ReadFull(in, make([]byte, kept)); err != nil || kept > maxQueuedMessages+1 || kept < maxQueuedMessages {
		t.Errorf("%d messages were kept: %v", kept, err)
	}
	m.Close()
}

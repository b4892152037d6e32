package pdp

import "time"

// The stated limits that every way in shares. Input past one is refused with a
// reason that names it.
const (
	// DefaultMaxRequestBytes bounds a request's body and a call's arguments.
	DefaultMaxRequestBytes = 32 << 20
	// DefaultMaxShellBytes bounds the shell text of one call.
	DefaultMaxShellBytes = 2 << 20
	// DefaultDeadline bounds one decision: parsing, evaluation and the store.
	DefaultDeadline = 750 * time.Millisecond
	// MaxJSONValues bounds the values and keys in JSON, whose number, more than
	// their size, sets the time and memory that reading takes.
	MaxJSONValues = 2_000_000
	// MaxJSONDepth bounds the nesting of arrays and objects.
	MaxJSONDepth = 128
)

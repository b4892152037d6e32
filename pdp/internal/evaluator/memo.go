package evaluator

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// memo remembers the values of rules and function calls during one evaluation.
// OPA's own topdown.VirtualCache builds a tree of maps for that, which is a
// sixth of what a shell decision allocates. This one is flat, and is reused.
type memo struct {
	// newest has, by hash, the number of the latest entry, counting from 1.
	newest  map[int]int
	entries []memoEntry
	// terms backs the entries' refs, since OPA reuses the ones it passes.
	terms []*ast.Term
	// Each "with" opens a frame, which sees no other's entries.
	frames    []int
	lastFrame int
}

type memoEntry struct {
	frame int
	ref   ast.Ref
	// value is nil for a rule that is undefined.
	value *ast.Term
	// older is the number of the previous entry with this hash, or 0.
	older int
}

var memos = sync.Pool{New: func() any { return &memo{newest: map[int]int{}, frames: []int{0}} }}

// release returns the memo to the pool, unless it has grown costly to clear.
func (m *memo) release() {
	const maxReused = 256
	if len(m.entries) > maxReused {
		return
	}
	clear(m.newest)
	clear(m.entries)
	clear(m.terms)
	*m = memo{newest: m.newest, entries: m.entries[:0], terms: m.terms[:0], frames: m.frames[:1]}
	memos.Put(m)
}

func (m *memo) frame() int { return m.frames[len(m.frames)-1] }

func (m *memo) hash(ref ast.Ref) int {
	hash := m.frame()
	for _, term := range ref {
		hash = hash*1_000_003 + term.Hash()
	}
	return hash
}

func (m *memo) Push() {
	m.lastFrame++
	m.frames = append(m.frames, m.lastFrame)
}

func (m *memo) Pop() { m.frames = m.frames[:len(m.frames)-1] }

func (m *memo) Get(ref ast.Ref) (value *ast.Term, undefined bool) {
	for n := m.newest[m.hash(ref)]; n > 0; n = m.entries[n-1].older {
		if entry := &m.entries[n-1]; entry.frame == m.frame() && entry.ref.Equal(ref) {
			return entry.value, entry.value == nil
		}
	}
	return nil, false
}

func (m *memo) Put(ref ast.Ref, value *ast.Term) {
	hash, start := m.hash(ref), len(m.terms)
	m.terms = append(m.terms, ref...)
	m.entries = append(m.entries, memoEntry{frame: m.frame(), ref: m.terms[start:], value: value, older: m.newest[hash]})
	m.newest[hash] = len(m.entries)
}

func (m *memo) Keys() []ast.Ref {
	var refs []ast.Ref
	for _, entry := range m.entries {
		if entry.frame == m.frame() && entry.value != nil {
			refs = append(refs, entry.ref)
		}
	}
	return refs
}

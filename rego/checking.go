package rego

import "sync"

var checking sync.Mutex

// Checking runs something that has OPA check types, while nothing else does. The
// checker writes to the types of built-in functions, which all compilers share.
func Checking(compile func()) {
	checking.Lock()
	defer checking.Unlock()
	compile()
}

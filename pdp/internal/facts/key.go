package facts

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/open-policy-agent/opa/v1/ast"
)

// maxKeyBytes leaves out large inputs, which seldom repeat.
const maxKeyBytes = 16 << 10

// read passes on all that the rules can read in the input, in a fixed order. What they
// cannot read is an empty name or a nil term.
func (in *Input) read(name func(string), term func(*ast.Term)) {
	c, needs := in.call, in.needs
	name(c.Tool)
	name(c.Method)
	for _, caller := range in.callerNames() {
		if !needs.ReadsWhole(caller.member) {
			caller.value = ""
		}
		name(caller.value)
	}
	term(when(needs.ReadsWhole("claims"), c.Claims))
	term(when(needs.ReadsWhole("args") || in.Miscased, c.Args))
	for _, fact := range in.provided {
		term(fact)
	}
	for _, key := range c.ArgumentKeys() {
		if needs.ReadsArgument(string(key.Value.(ast.String))) {
			term(key)
			term(c.Args.Get(key))
		}
	}
}

var seed = maphash.MakeSeed()

// Hash is a quick and weak digest of [Input.AppendKey]. OPA's terms already hold theirs.
func (in *Input) Hash() (sum uint64) {
	mix := func(n uint64) { sum = (sum ^ n) * 0x9e3779b97f4a7c15 }
	in.read(func(name string) { mix(maphash.String(seed, name)) }, func(term *ast.Term) {
		if term != nil {
			mix(uint64(term.Hash()))
		}
	})
	return sum
}

// AppendKey adds bytes that two inputs share only if the rules cannot tell them apart.
// It reports false if the input is too large to have a key.
func (in *Input) AppendKey(key []byte) ([]byte, bool) {
	in.read(func(name string) { key = appendText(key, 's', name) }, func(term *ast.Term) { key = appendTerm(key, term) })
	return key, len(key) < maxKeyBytes
}

func appendText(key []byte, kind byte, text string) []byte {
	return append(binary.AppendUvarint(append(key, kind), uint64(len(text))), text[:min(len(text), maxKeyBytes)]...)
}

func appendTerm(key []byte, term *ast.Term) []byte {
	if term == nil {
		return append(key, '-')
	}
	switch value := term.Value.(type) {
	case ast.String:
		return appendText(key, 's', string(value))
	case *ast.Array:
		key = append(key, '[')
		for i := 0; i < value.Len() && len(key) < maxKeyBytes; i++ {
			key = appendTerm(key, value.Elem(i))
		}
	case ast.Object:
		key = append(key, '{')
		for _, name := range value.Keys() {
			if key = appendTerm(appendTerm(key, name), value.Get(name)); len(key) >= maxKeyBytes {
				break
			}
		}
	default:
		return appendText(key, 'v', value.String())
	}
	return append(key, '.')
}

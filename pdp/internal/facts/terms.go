package facts

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// The keys of the facts.
var (
	keyArgs                = ast.StringTerm("args")
	keyBlock               = ast.StringTerm("block")
	keyCause               = ast.StringTerm("cause")
	keyCommands            = ast.StringTerm("commands")
	keyExecutable          = ast.StringTerm("executable")
	keyFiles               = ast.StringTerm("files")
	keyFlag                = ast.StringTerm("flag")
	keyFlags               = ast.StringTerm("flags")
	keyGlob                = ast.StringTerm("glob")
	keyGlobs               = ast.StringTerm("globs")
	keyID                  = ast.StringTerm("id")
	keyInnerFlags          = ast.StringTerm("inner_flags")
	keyInternal            = ast.StringTerm("internal")
	keyKind                = ast.StringTerm("kind")
	keyKinds               = ast.StringTerm("kinds")
	keyKnown               = ast.StringTerm("known")
	keyName                = ast.StringTerm("name")
	keyNames               = ast.StringTerm("names")
	keyUncertain           = ast.StringTerm("uncertain")
	keyUncertainFlags      = ast.StringTerm("uncertain_flags")
	keyUncertainSubcommand = ast.StringTerm("uncertain_subcommand")
	keyOperandCount        = ast.StringTerm("operand_count")
	keyOperands            = ast.StringTerm("operands")
	keyOwnFlags            = ast.StringTerm("own_flags")
	keyPath                = ast.StringTerm("path")
	keyPaths               = ast.StringTerm("paths")
	keyPlaces              = ast.StringTerm("places")
	keyPlainFrom           = ast.StringTerm("plain_from")
	keyProblems            = ast.StringTerm("problems")
	keyProgram             = ast.StringTerm("program")
	keyPrograms            = ast.StringTerm("programs")
	keyProject             = ast.StringTerm("project")
	keyQueries             = ast.StringTerm("queries")
	keyReason              = ast.StringTerm("reason")
	keyRisk                = ast.StringTerm("risk")
	keyRole                = ast.StringTerm("role")
	keyRuns                = ast.StringTerm("runs")
	keyShown               = ast.StringTerm("shown")
	keySource              = ast.StringTerm("source")
	keySubcommand          = ast.StringTerm("subcommand")
	keySubjects            = ast.StringTerm("subjects")
	keyText                = ast.StringTerm("text")
	keyTree                = ast.StringTerm("tree")
	keyUnresolved          = ast.StringTerm("unresolved")
	keyValue               = ast.StringTerm("value")
	keyValues              = ast.StringTerm("values")
	keyVariables           = ast.StringTerm("variables")
	keyWords               = ast.StringTerm("words")
	keyWritten             = ast.StringTerm("written")
)

var yes = ast.InternedTerm(true)

// text makes a string that survives a trip through JSON, which $'\xff' would not.
func text(s string) *ast.Term { return ast.StringTerm(strings.ToValidUTF8(s, "\ufffd")) }

func texts(list []string) *ast.Term {
	if len(list) == 0 {
		return ast.InternedEmptyArray
	}
	terms := make([]*ast.Term, len(list))
	for i, s := range list {
		terms[i] = text(s)
	}
	return ast.ArrayTerm(terms...)
}

// object makes an object of keys and values in turn. A nil value is left out.
func object(keysAndValues ...*ast.Term) *ast.Term {
	members := make(fields, 0, 12)
	for i := 0; i < len(keysAndValues); i += 2 {
		if value := keysAndValues[i+1]; value != nil {
			members = append(members, ast.Item(keysAndValues[i], value))
		}
	}
	return members.term()
}

// when returns value if condition holds, and else nil.
func when(condition bool, value *ast.Term) *ast.Term {
	if condition {
		return value
	}
	return nil
}

// optional returns nil for an empty text.
func optional(s string) *ast.Term {
	if s == "" {
		return nil
	}
	return text(s)
}

type fields [][2]*ast.Term

func (f fields) term() *ast.Term { return ast.ObjectTerm(f...) }

func (f *fields) addList(key *ast.Term, list []*ast.Term) {
	if len(list) > 0 {
		*f = append(*f, ast.Item(key, ast.ArrayTerm(list...)))
	}
}

func (f *fields) addIndex(key *ast.Term, x *index) {
	if len(*x) == 0 {
		return
	}
	members := make(fields, 0, len(*x))
	for name, list := range *x {
		members.addList(ast.StringTerm(name), list)
	}
	*f = append(*f, ast.Item(key, members.term()))
}

// index files facts under a name.
type index map[string][]*ast.Term

func (x *index) add(name string, fact *ast.Term) {
	if *x == nil {
		*x = index{}
	}
	name = strings.ToValidUTF8(name, "\ufffd")
	(*x)[name] = append((*x)[name], fact)
}

package evaluator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/policy"
)

// set evaluates one of the policy's sets, for a tool or for a method.
func (e *Evaluator) set(ctx context.Context, name string, r Request) ([]*ast.Term, error) {
	if text(r.Input.Value, "method") != "" {
		name = "method_" + name
	}
	value, err := e.eval(ctx, setQueries()[name], r)
	if failure, failed := errors.AsType[*RuleError](err); failed && errors.Is(failure.Cause, errNoResult) {
		return nil, nil // No rule adds to it.
	}
	if err != nil {
		return nil, err
	}
	return value.(ast.Set).Slice(), nil
}

var setQueries = sync.OnceValue(func() map[string]ast.Body {
	queries := map[string]ast.Body{}
	for _, name := range []string{compiler.ChangesSet, compiler.LessonsSet, compiler.WithholdingsSet, compiler.RedactionsSet} {
		queries[name], queries["method_"+name] = query("data.regent.policy."+name), query("data.regent.policy.method_"+name)
	}
	return queries
})

// Changes returns what a call does to history. What custom rules remember lasts for
// keep, unless they say.
func (e *Evaluator) Changes(ctx context.Context, r Request, keep time.Duration) (history.Change, error) {
	terms, err := e.set(ctx, compiler.ChangesSet, r)
	var forget, remember, await lessons
	for _, term := range terms {
		value := term.Value
		seconds, _ := member[ast.Number](value, "for").Int64()
		lesson := history.Lesson{Rule: text(value, "rule"), For: time.Duration(seconds) * time.Second}
		switch custom := member[ast.Value](value, "value"); {
		case text(value, "set") == string(compiler.CustomForget):
			name, _ := custom.(ast.String)
			lesson.Name, err = string(name), policy.CheckHistoryName(string(name))
			forget.add(lesson, nil)
		case custom != nil:
			var read history.Lesson
			read, err = ReadCustomRemember(custom)
			lesson.Name, lesson.For = read.Name, cmp.Or(read.For, keep)
			remember.add(lesson, custom)
		case text(value, "forget") != "":
			lesson.Name = text(value, "forget")
			forget.add(lesson, nil)
		case text(value, "await") != "":
			lesson.Name, lesson.IfUnread = text(value, "await"), bool(member[ast.Boolean](value, "if_unread"))
			await.add(lesson, nil)
		default:
			lesson.Name = text(value, "remember")
			remember.add(lesson, value)
		}
		if err != nil {
			return history.Change{}, &RuleError{Rule: lesson.Rule, Reason: "The call cannot be remembered: " + err.Error() + ".", Cause: err}
		}
	}
	return history.Change{Forget: forget.all(), Remember: remember.all(), Await: await.all()}, err
}

// Lessons returns which of the awaited lessons a result teaches, with their values.
func (e *Evaluator) Lessons(ctx context.Context, r Request, awaited []history.Lesson) ([]history.Lesson, error) {
	terms, err := e.set(ctx, compiler.LessonsSet, r)
	var learnt lessons
	for _, term := range terms {
		i := slices.IndexFunc(awaited, func(l history.Lesson) bool { return l.Rule == text(term.Value, "rule") })
		if i < 0 {
			continue
		}
		outcomes := member[*ast.Array](term.Value, "outcomes")
		untold := outcomes != nil && outcomes.Until(func(outcome *ast.Term) bool { return outcome.Value != ast.Boolean(true) })
		switch lesson := awaited[i]; {
		case !untold || lesson.IfUnread:
			learnt.add(lesson, term.Value)
		case member[ast.Value](term.Value, "values") != nil:
			lesson.Uncertain = true
			learnt.add(lesson, term.Value)
		}
	}
	return learnt.all(), err
}

// lessons gathers the values of each rule, which may come one element at a time.
type lessons struct {
	list   []history.Lesson
	values [][]ast.Value
}

// add takes the members "value", "values" and "extract" of an object, if there is one.
func (ls *lessons) add(lesson history.Lesson, object ast.Value) {
	i := slices.IndexFunc(ls.list, func(l history.Lesson) bool {
		return l.Rule == lesson.Rule && l.Name == lesson.Name && l.For == lesson.For && l.Uncertain == lesson.Uncertain
	})
	if i < 0 {
		i, ls.list, ls.values = len(ls.list), append(ls.list, lesson), append(ls.values, nil)
	}
	ls.values[i] = append(ls.values[i], object)
}

func (ls *lessons) all() []history.Lesson {
	for i := range ls.list {
		lesson := &ls.list[i]
		lesson.Add(func(yield func(string) bool) {
			for _, object := range ls.values[i] {
				for _, value := range valuesOf(object) {
					if !yieldParts(lesson, value.Value, policy.Extract(text(object, "extract")), yield) {
						return
					}
				}
			}
		})
	}
	return ls.list
}

func valuesOf(object ast.Value) (values []*ast.Term) {
	if value := member[ast.Value](object, "value"); value != nil {
		values = append(values, ast.NewTerm(value))
	}
	if list := member[collection](object, "values"); list != nil {
		list.Foreach(func(value *ast.Term) { values = append(values, value) })
	}
	return values
}

// collection is an array or a set.
type collection interface {
	ast.Value
	Foreach(visit func(*ast.Term))
}

// yieldParts yields what is kept of a value, and reports whether to go on.
func yieldParts(lesson *history.Lesson, value ast.Value, extract policy.Extract, yield func(string) bool) bool {
	stops := func(inner *ast.Term) bool { return !yieldParts(lesson, inner.Value, extract, yield) }
	if list, isList := value.(*ast.Array); isList {
		return !list.Until(stops)
	}
	if object, isObject := value.(ast.Object); isObject && extract != "" {
		return !object.Until(func(_, member *ast.Term) bool { return stops(member) })
	}
	whole, isScalar := ScalarText(value)
	if !isScalar {
		lesson.Incomplete = lesson.Incomplete || value != ast.Value(ast.Null{})
		return true
	}
	parts := slices.Values([]string{whole})
	switch extract {
	case policy.ExtractWords:
		parts = history.Words(whole)
	case policy.ExtractHosts:
		parts = slices.Values(history.Hosts(whole))
	}
	for part := range parts {
		if !yield(part) {
			return false
		}
	}
	return true
}

// ScalarText returns the text by which history knows a string, a number or a boolean.
func ScalarText(value ast.Value) (text string, isScalar bool) {
	switch value.(type) {
	case ast.String, ast.Number, ast.Boolean:
		return scalarText(value), true
	}
	return "", false
}

// ReadCustomRemember checks an element of the custom set "remember", and returns its
// name and lifetime. Its errors quote no value, as one may come from an argument.
func ReadCustomRemember(value ast.Value) (lesson history.Lesson, err error) {
	object, isObject := value.(ast.Object)
	if !isObject {
		return lesson, errors.New(`remember holds objects, such as {"as": "private"}`)
	}
	for _, key := range object.Keys() {
		switch field := object.Get(key).Value; scalarText(key.Value) {
		case "as", "value":
		case "values":
			if _, isList := field.(collection); !isList {
				return lesson, errors.New(`"values" must be an array or a set`)
			}
		case "extract":
			if field != ast.String(policy.ExtractWords) && field != ast.String(policy.ExtractHosts) {
				return lesson, errors.New(`"extract" must be "words" or "hosts"`)
			}
		case "for":
			if lesson.For, _ = policy.ParseWindow(scalarText(field)); lesson.For <= 0 {
				return lesson, errors.New(`"for" must be a duration such as "15m", or a number of seconds`)
			}
		default:
			return lesson, errors.New("an element of remember has only the fields as, value, values, extract and for")
		}
	}
	if lesson.Name = text(value, "as"); lesson.Name == policy.PromptName {
		return lesson, policy.ErrPromptIsReserved
	}
	return lesson, policy.CheckHistoryName(lesson.Name)
}

// Lookup is a value that a custom rule has looked for with lib.seen.
type Lookup struct {
	Name  string
	Value *ast.Term
}

// Lookups collects what lib.seen is asked during evaluations. The function leaves a note
// in the trace, which costs nothing where nobody listens, as in stock OPA.
type Lookups struct {
	mu    sync.Mutex // An evaluation may go on past its deadline.
	asked []Lookup
}

// Take returns what has been asked since it was last called.
func (l *Lookups) Take() (asked []Lookup) {
	l.mu.Lock()
	defer l.mu.Unlock()
	asked, l.asked = l.asked, nil
	return asked
}

// listener is the tracer of an evaluation that may have [Lookups].
type listener struct{ *Lookups }

func (l listener) Enabled() bool { return l.Lookups != nil }

func (listener) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (l listener) TraceEvent(event topdown.Event) {
	note, isLookup := strings.CutPrefix(event.Message, "regent.seen ")
	if event.Op != topdown.NoteOp || !isLookup {
		return
	}
	value, _ := ast.ValueFromReader(strings.NewReader(note))
	if asked := member[ast.Value](value, "value"); asked != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.asked = append(l.asked, Lookup{text(value, "name"), ast.NewTerm(asked)})
	}
}

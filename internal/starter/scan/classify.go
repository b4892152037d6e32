package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/internal/toolspec"
)

// class is a kind of risk. A later one gets stricter rules.
type class int

const (
	unknown class = iota
	read
	write
	execute
	financial
	destructive
)

// risk is a class and the evidence for it.
type risk struct {
	class  class
	reason string
}

// raise takes the evidence if it is for a greater risk. Nothing lowers one.
func (r *risk) raise(to class, format string, args ...any) {
	if to > r.class {
		*r = risk{to, fmt.Sprintf(format, args...)}
	}
}

// assessment is what scan makes of a tool.
type assessment struct {
	toolspec.Tool
	risk
	commands toolspec.Commands
	// inner is set for a tool that calls others.
	inner toolspec.InnerCall
	// destructiveChoices are values of enums that would make the tool destructive.
	destructiveChoices []choices
}

type choices struct {
	key    string
	values []string
}

func assess(tool toolspec.Tool) assessment {
	a := assessment{Tool: tool, commands: tool.Commands()}
	if inner, calls := tool.InnerCall(); inner.Unreadable != "" && calls {
		a.raise(destructive, "%s, which would be a way around the other rules", inner.Unreadable)
	} else if calls {
		// Its name and hints are those of the worst tool behind it, and each of those is judged.
		return assessment{Tool: tool, risk: risk{write, "it calls other tools, whose own rules apply too"}, inner: inner}
	}
	if len(a.commands.Sources) > 0 {
		a.raise(execute, "it takes shell commands")
	}
	if a.commands.Unreachable() {
		a.raise(destructive, "it can run commands that no shell rule would see")
	}
	// What a gateway puts before a name says nothing of the tool.
	name := toolspec.Words(toolspec.BareName(tool.Name))
	named := byName(name)
	if named.class == unknown {
		named = byName(toolspec.Words(tool.Name))
	}
	a.raise(named.class, "%s", named.reason)
	if a.class == unknown {
		a.asReport(name)
	}
	a.byArguments(name)
	// That a shell can destroy is no news, and its commands are judged one by one.
	if tool.Destroys && len(a.commands.Sources) == 0 {
		a.raise(destructive, "the server marks it destructive")
	}
	if a.class == unknown {
		a.raise(write, "nothing shows that it only reads")
	}
	if tool.Writes {
		a.raise(write, "the server does not mark it read-only")
	}
	return a
}

// byName goes by the words that say what a tool does: the first verb, one after
// "and", and any that is never a noun.
func byName(name []string) (r risk) {
	endsInReport := len(name) > 0 && reports[name[len(name)-1]]
	for i, word := range name {
		leads := r.class == unknown || conjunctions[name[i-1]]
		switch {
		case i > 0 && phrasalVerbs[name[i-1]+"_"+word] && (word != "drop" || slices.Contains(name, "drag")):
			r.raise(write, "its name says %q", name[i-1]+" "+word)
		case oftenNouns[word] && namesSubject(name[i+1:]):
		case vagueMoney[word] && notMoney.Any(name):
			if leads {
				r.raise(write, "its name says %q", word)
			}
		case leads, alwaysVerbs[word] && (r.class != read || !endsInReport):
			r.raise(verbs[word], "its name says %q", word)
		}
	}
	if noun := typingNouns.First(name); noun != "" && slices.Contains(name, "send") {
		r.raise(execute, "its name says %q and %q", "send", noun)
	}
	for _, word := range name {
		if r.class != read && moneyNouns[word] && (r.class != unknown || !endsInReport) && (!vagueMoney[word] || !notMoney.Any(name)) {
			r.raise(financial, "its name says %q", word)
		}
	}
	return r
}

// namesSubject reports whether the words that follow another make a noun of it.
func namesSubject(rest []string) bool {
	if len(rest) == 0 {
		return false
	}
	last := rest[len(rest)-1]
	return len(rest) <= 2 && slices.Contains([]string{"get", "list", "read", "retrieve", "view", "show"}, last) && !conjunctions.Any(rest) ||
		len(rest) == 1 && slices.Contains([]string{"status", "history", "details", "info"}, last)
}

// asReport takes a name with no verb for a read if it ends in a word such as
// "status", unless the tool is also handed one.
func (a *assessment) asReport(name []string) {
	if len(name) == 0 {
		return
	}
	last := name[len(name)-1]
	handed := slices.ContainsFunc(a.Arguments.Keys(), func(key string) bool { return slices.Contains(toolspec.Words(key), last) })
	if reports[last] && !handed {
		a.raise(read, "its name says %q", last)
	}
}

func (a *assessment) byArguments(name []string) {
	var all []string
	for _, key := range a.Arguments.Keys() {
		schema, _ := a.Arguments.Key(key)
		words := toolspec.Words(key)
		all = append(all, words...)
		last := words[max(len(words)-1, 0):]
		isText := schema.IsText() || slices.Contains(schema.Types(), "array") && schema.Items().IsText()
		switch {
		case actionKeys.Any(last) && len(schema.Choices()) > 0:
			a.byChoices(key, schema.Choices())
		case !isText:
		case codeArguments.Any(last), slices.Contains(last, "code") && codeArguments.Any(slices.Concat(name, words)),
			queryKeys.Any(last) && a.takesStatements(slices.Concat(name, words), schema):
			a.raise(execute, "it runs what %q holds, which these rules do not read", key)
		}
	}
	if a.class != read && slices.Contains(all, "amount") && slices.Contains(all, "currency") {
		a.raise(financial, "it takes an amount and a currency")
	}
}

// takesStatements tells a database's query, which may write, from a search.
func (a *assessment) takesStatements(names []string, schema toolspec.Schema) bool {
	described := toolspec.Words(schema.Description())
	if slices.Contains(names, "search") {
		return slices.Contains(names, "sql") || slices.Contains(described, "sql")
	}
	return queryLanguage.Any(slices.Concat(names, described, toolspec.Words(a.Description)))
}

// byChoices judges an enum that chooses the action. Its destructive values are
// denied, so that the others can be used.
func (a *assessment) byChoices(key string, values []string) {
	var refused []string
	for _, value := range values {
		switch c := byName(toolspec.Words(value)).class; {
		case c == destructive:
			refused = append(refused, value)
		case c > read:
			a.raise(c, "its %q may be %q", key, value)
		}
	}
	if len(refused) == len(values) {
		a.raise(destructive, "its %q may only be %s", key, strings.Join(refused, " or "))
	} else if len(refused) > 0 {
		a.destructiveChoices = append(a.destructiveChoices, choices{key, refused})
	}
}

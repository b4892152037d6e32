package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// Path leads to a value in a call, such as args.to[*] or claims.team.
type Path struct {
	Position source.Position
	// Root is "args", "claims", "tool", "server", "grant" or "session", of which the
	// first two have steps. It may also be [ResultRoot], [HistoryRoot] or [AnnotationsRoot].
	Root  string
	Steps []Step
}

// Step is one descent along a [Path].
type Step struct {
	Kind  StepKind
	Key   string
	Index int
}

// StepKind says how a [Step] descends.
type StepKind uint8

// The kinds of step.
const (
	// KeyStep takes the member Key of an object.
	KeyStep StepKind = iota
	// IndexStep takes the element Index of an array.
	IndexStep
	// EveryStep takes every element of an array.
	EveryStep
)

const (
	argsRoot   = "args"
	claimsRoot = "claims"
	// ResultRoot has the members "text" and "data".
	ResultRoot = "result"
)

var (
	objectRoots = []string{argsRoot, claimsRoot, AnnotationsRoot}
	roots       = []string{argsRoot, claimsRoot, "tool", "server", "grant", "session"}
	// argsMistakes are other systems' names for a call's arguments, longest first.
	argsMistakes = []string{
		"params.arguments", "input.arguments", "input.args", "$.arguments", "$.args",
		"tool_input", "parameters", "arguments", "argument", "params", "input", "$",
	}
)

// ParsePath reads a path such as args.to[*] or args["k8s.io"].names[0]. Its
// errors quote the path and, where they can, say what to write.
func ParsePath(text string) (Path, error) {
	path, err := parsePath(text)
	if err != nil {
		return Path{}, fmt.Errorf("path %s %w", source.Quote(text), err)
	}
	return path, nil
}

func parsePath(text string) (Path, error) {
	if !utf8.ValidString(text) {
		return Path{}, errors.New("is not valid UTF-8")
	}
	root, rest := cutName(text)
	switch member, below := cutName(strings.TrimPrefix(rest, ".")); {
	case root == ResultRoot && (member == "data" || member == "text" && below == ""):
	case root == ResultRoot:
		return Path{}, errors.New(`must be "result.text", or start with "result.data"`)
	case root == HistoryRoot:
		if name, after, err := cutStep(cmp.Or(rest, ".")); err != nil || name.Kind != KeyStep || after != "" {
			return Path{}, errors.New(`must be "history.NAME", which is true while the name is remembered; its values are for "seen_in"`)
		}
	case root == AnnotationsRoot:
	case !slices.Contains(roots, root):
		return Path{}, unknownRoot(text)
	case rest != "" && !slices.Contains(objectRoots, root):
		return Path{}, fmt.Errorf("descends into %q, which is a string; write %q, or %s for an argument",
			root, root, source.Quote("args."+text))
	}
	path := Path{Root: root}
	for rest != "" {
		if len(path.Steps) == pdp.MaxJSONDepth {
			return Path{}, fmt.Errorf("has more than %d steps", pdp.MaxJSONDepth)
		}
		step, after, err := cutStep(rest)
		if err != nil {
			return Path{}, err
		}
		path.Steps, rest = append(path.Steps, step), after
	}
	if len(path.Steps) > 0 && path.Steps[0].Kind != KeyStep {
		return Path{}, fmt.Errorf(`takes %q for a list, but it is an object; name a key first, as in "%s.items[0]"`, root, root)
	}
	return path, nil
}

func unknownRoot(text string) error {
	text = strings.TrimSpace(text)
	if text == "" {
		return errors.New(`is empty; write one such as "args.amount"`)
	}
	root, rest := cutName(text)
	if root == "state" && rest != "" {
		return errors.New(`reads a counter; put a quota under "limits", or write "args.state…" for an argument`)
	}
	return fmt.Errorf("must start with %s; did you mean %s?", source.Choices(roots), source.Quote(withRoot(text)))
}

// withRoot guesses the path that a text with no known root stands for.
func withRoot(text string) string {
	for _, mistake := range argsMistakes {
		if rest, ok := strings.CutPrefix(text, mistake); ok && strings.IndexAny(rest, ".[") == 0 {
			return argsRoot + rest
		}
	}
	root, rest := cutName(text)
	if lower := strings.ToLower(root); slices.Contains(roots, lower) {
		return lower + rest
	}
	if meant, ok := source.Closest(root, objectRoots); ok && rest != "" {
		return meant + rest
	}
	if root == "" {
		return argsRoot + rest
	}
	return argsRoot + "." + text
}

// cutName splits text where the next step starts.
func cutName(text string) (name, rest string) {
	if i := strings.IndexAny(text, ".["); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func cutStep(text string) (step Step, rest string, err error) {
	switch {
	case text[0] == '.':
		step.Key, rest = cutName(text[1:])
		return step, rest, checkBareKey(step.Key)
	case text[0] != '[':
		return step, "", fmt.Errorf(`needs "." or "[" before %s`, source.Quote(text))
	case strings.HasPrefix(text, `["`):
		key, after, ok := jsonc.CutString(text[1:])
		if !ok || !strings.HasPrefix(after, "]") {
			return step, "", errors.New(`has a malformed key in brackets; write a JSON string, as in ["a.b"]`)
		}
		return Step{Key: key}, after[1:], nil
	}
	inside, rest, closed := strings.Cut(text[1:], "]")
	if !closed {
		return step, "", errors.New(`has a "[" with no "]"`)
	}
	if inside == "*" {
		return Step{Kind: EveryStep}, rest, nil
	}
	index, err := strconv.ParseUint(inside, 10, 31)
	if err != nil {
		return step, "", fmt.Errorf(`has %s in brackets; write [*] for every element, [0] for the first, or ["a.b"] for a key`, source.Quote(inside))
	}
	return Step{Kind: IndexStep, Index: int(index)}, rest, nil
}

// checkBareKey refuses a key after a dot that is more likely a slip than a name.
// A rule on a key that no call has would never fire.
func checkBareKey(key string) error {
	switch {
	case key == "":
		return errors.New("has a dot with no key after it")
	case strings.Contains(key, "*"):
		return errors.New(`has "*" in a key; write [*] for every element of a list`)
	case strings.TrimSpace(key) != key, strings.ContainsFunc(key, needsBrackets):
		return fmt.Errorf("has a stray character in the key %s; if it is meant, write [%[1]s]", source.Quote(key))
	default:
		return nil
	}
}

func needsBrackets(r rune) bool { return strings.ContainsRune(`.[]"\`, r) || !unicode.IsPrint(r) }

// String returns the path as [ParsePath] reads it.
func (p Path) String() string {
	var b strings.Builder
	b.WriteString(p.Root)
	for _, step := range p.Steps {
		b.WriteString(step.String())
	}
	return b.String()
}

// String returns the step as a path spells it: .key, ["a.b"], [0] or [*].
func (s Step) String() string {
	switch {
	case s.Kind == EveryStep:
		return "[*]"
	case s.Kind == IndexStep:
		return "[" + strconv.Itoa(s.Index) + "]"
	case checkBareKey(s.Key) == nil:
		return "." + s.Key
	default:
		return "[" + jsonc.Quote(s.Key) + "]"
	}
}

// throughLastEvery returns the steps up to and including the last [*].
func (p Path) throughLastEvery() []Step {
	steps := p.Steps
	for len(steps) > 0 && steps[len(steps)-1].Kind != EveryStep {
		steps = steps[:len(steps)-1]
	}
	return steps
}

// Fold returns the form that keys share when they differ only in letter case.
// Lowering alone would miss "ſ", which some servers read as "s".
func Fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// FoldAlike reports whether two keys have the same [Fold], which it spares those in ASCII.
func FoldAlike(a, b string) bool {
	if len(a) == utf8.RuneCountInString(a) && len(b) == utf8.RuneCountInString(b) {
		return len(a) == len(b) && strings.EqualFold(a, b)
	}
	return Fold(a) == Fold(b)
}

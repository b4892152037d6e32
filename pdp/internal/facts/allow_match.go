package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// The kinds of subject.
var (
	kindCommand  = ast.StringTerm("command")
	kindVariable = ast.StringTerm("variable")
	kindWrite    = ast.StringTerm("write")
	kindNetwork  = ast.StringTerm("network")
)

// The kinds of word, for allow patterns.
var (
	wordPlain = ast.StringTerm("plain")
	// wordClimbing has a .. that could lead out of the folder that it starts with.
	wordClimbing = ast.StringTerm("climbing")
	wordUnknown  = ast.StringTerm("unknown")
	// wordMany may become any number of words, or is risky and not plain besides.
	// No wildcard within a pattern covers it.
	wordMany  = ast.StringTerm("many")
	wordRisky = ast.StringTerm("risky")
)

// unknownText stands for a word that is not known. No pattern can spell it.
const unknownText = "\x00"

var (
	roles = map[bash.Role]*ast.Term{
		bash.Transparent: ast.StringTerm("transparent"),
		bash.Function:    ast.StringTerm("function"),
	}
	roleDeclaration = ast.StringTerm("declaration")
)

// role returns nil for a command that does something of its own.
func (c *command) role() *ast.Term {
	if c.Role == bash.Plain && programs.OnlyAssigns(c.Program.String(), c.Args) {
		return roleDeclaration
	}
	return roles[c.Role]
}

// addSubjects lists all that an allow list has a say in: commands, variables
// that programs may heed, and redirects that write or connect.
func (b *builder) addSubjects(analysis *bash.Analysis, commands []command) {
	if !b.Wants.whole["subjects"] {
		return
	}
	seen := map[int][]*ast.Term{}
	for _, variable := range analysis.Variables {
		fact := object(keyID, b.nextID(), keyBlock, b.block, keyKind, kindVariable,
			keyShown, text(clip(variable.Name)), keyName, text(variable.Name), keyValue, text(knownText(variable.Value)))
		seen[variable.Command] = append(seen[variable.Command], fact)
		// IFS only tells read how to split its line.
		splitsLine := variable.Name == "IFS" && variable.Command >= 0 && commands[variable.Command].name == "read"
		if !programs.HarmlessVariable(variable.Name) && !splitsLine {
			b.subjects = append(b.subjects, fact)
		}
	}
	for i := range commands {
		b.addWritten(&commands[i], seen[i])
	}
	b.addRedirects(analysis, commands)
}

// addWritten files a command as allow patterns see it: with its words as they
// stand, and again without the harmless global options.
func (b *builder) addWritten(c *command, variables []*ast.Term) {
	name, standard := programs.Installed(c.Program.String())
	if _, literal := c.Program.Value(); !literal || !standard {
		name, standard = "/"+name, false
	}
	risks := c.risks()
	var risk *ast.Term
	if len(risks) > 0 {
		risk = object(keyKind, text(string(risks[0].Kind)), keyFlag, text(risks[0].Flag))
	}
	b.subjects = append(b.subjects, object(
		keyID, c.id, keyBlock, b.block, keyKind, kindCommand, keyShown, c.show(), keyName, text(name),
		keyRole, c.role(), keyRisk, risk,
	))
	if !b.Wants.key("written", name) {
		return
	}

	words, kinds := make([]*ast.Term, len(c.Args)), make([]*ast.Term, len(c.Args))
	for i, arg := range c.Args {
		words[i], kinds[i] = text(knownText(arg)), kindOf(arg)
	}
	plainFrom := 0
	for _, risk := range risks {
		plainFrom = max(plainFrom, risk.Index+1)
		if kinds[risk.Index] = wordRisky; kindOf(c.Args[risk.Index]) != wordPlain {
			kinds[risk.Index] = wordMany
		}
	}
	var places *ast.Term
	if !standard {
		places = b.exactPlaces(c.Dirs, c.Program)
	}
	reading := &c.read()[0]
	for _, skip := range slices.Compact([]int{0, reading.HarmlessPrefix()}) {
		b.written.add(name, object(
			keyID, c.id,
			keyWords, ast.ArrayTerm(words[skip:]...),
			keyKinds, ast.ArrayTerm(kinds[skip:]...),
			keyPlainFrom, ast.InternedTerm(max(0, plainFrom-skip)),
			keyOwnFlags, texts(reading.OwnFlags()),
			keyOperandCount, ast.InternedTerm(len(reading.Operands)),
			keyPlaces, places,
			keyVariables, when(variables != nil, ast.ArrayTerm(variables...)),
		))
	}
}

// risks leaves out a flag that only runs a command which is judged by itself.
func (c *command) risks() (risks []programs.Risk) {
	readings := c.read()
	for i := range readings {
		for _, risk := range readings[i].Risks() {
			if !risk.Wraps || !c.wraps(risk.Index+1) {
				risks = append(risks, risk)
			}
		}
	}
	return risks
}

// knownText returns the word as written, unless some of it is unknown.
func knownText(w word.Word) string {
	for _, part := range w.Parts {
		if part.Kind != word.Literal && part.Kind != word.Glob && part.Kind != word.Home {
			return unknownText
		}
	}
	return w.String()
}

func kindOf(w word.Word) *ast.Term {
	written := knownText(w)
	switch {
	case w.Splits:
		return wordMany
	case written == unknownText:
		return wordUnknown
	}
	for component := range strings.SplitSeq(written, "/") {
		if strings.HasSuffix(component, "..") && !strings.HasSuffix(component, "...") || component == ".*" || component == ".?" {
			return wordClimbing
		}
	}
	return wordPlain
}

// exactPlaces lists, for each working directory, the names of the one path that
// w is there. There are none if that is not known.
func (b *builder) exactPlaces(dirs []bash.Dir, w word.Word) *ast.Term {
	var places []*ast.Term
	for _, p := range b.resolve(dirs, w) {
		var names []string
		if p.Exact() && !w.Splits {
			if !strings.HasPrefix(p.Full(), ".") {
				names = slices.Compact([]string{p.Full(), p.String()})
			}
			if way, found := p.From(b.start); found {
				names = append(names, way)
			}
		}
		places = append(places, texts(names))
	}
	return ast.ArrayTerm(places...)
}

func (b *builder) addRedirects(analysis *bash.Analysis, commands []command) {
	// Opening /dev/stdout anew writes to whatever file it is, even one for input.
	opensInput := slices.ContainsFunc(analysis.Redirects, func(r bash.Redirect) bool { return !r.Writes })
	for _, redirect := range analysis.Redirects {
		shown := shownRedirect
		if redirect.Command >= 0 {
			shown = commands[redirect.Command].show()
		}
		target, _ := redirect.Target.Value()
		copies := !opensInput && slices.Contains([]string{"/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"}, target)
		switch {
		case mayConnect(redirect.Target):
			b.subjects = append(b.subjects, object(keyID, b.nextID(), keyBlock, b.block, keyKind, kindNetwork, keyShown, shown,
				keyKnown, ast.InternedTerm(strings.HasPrefix(redirect.Target.String(), "/dev/"))))
		case redirect.Writes && !copies:
			b.subjects = append(b.subjects, object(keyID, b.nextID(), keyBlock, b.block, keyKind, kindWrite, keyShown, shown,
				keyPlaces, b.exactPlaces(redirect.Dirs, redirect.Target)))
		}
	}
}

// mayConnect reports whether bash may take a redirect's target for a socket. It
// goes by the text alone, not by a cleaned path.
func mayConnect(target word.Word) bool {
	var head strings.Builder
	open := false
	for _, part := range target.Parts {
		if open = part.Kind == word.Unknown; part.Kind != word.Literal {
			break
		}
		head.WriteString(part.Text)
	}
	return slices.ContainsFunc([]string{"/dev/tcp/", "/dev/udp/"}, func(socket string) bool {
		return strings.HasPrefix(head.String(), socket) || open && strings.HasPrefix(socket, head.String())
	})
}

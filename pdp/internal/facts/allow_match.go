package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
	"github.com/regent/regent/rego"
)

// The kinds of word, for allow patterns.
const (
	wordPlain = "plain"
	// wordClimbing has a .. that could lead out of the folder that it starts with.
	wordClimbing = "climbing"
	wordUnknown  = "unknown"
	// wordMany may become any number of words, or is risky and not plain besides.
	// No wildcard within a pattern covers it.
	wordMany  = "many"
	wordRisky = "risky"
)

// unknownText stands for a word that is not known. No pattern can spell it.
const unknownText = "\x00"

// role returns nil for a command that does something of its own.
func (c *command) role() *ast.Term {
	switch c.Role {
	case bash.Transparent:
		return rego.Word("transparent")
	case bash.Function:
		return rego.Word("function")
	}
	return when(c.Role == bash.Plain && programs.OnlyAssigns(c.Program.String(), c.Args), rego.Word("declaration"))
}

// addSubjects lists all that an allow list has a say in: commands, variables, and
// redirects that write or connect.
func (b *builder) addSubjects(analysis *analysis, commands []command) {
	if !b.needs.Kind("subjects") {
		return
	}
	seen := map[int][]*ast.Term{}
	for _, variable := range analysis.Variables {
		var setFor string
		if variable.Command >= 0 {
			setFor = commands[variable.Command].name
		}
		fact := fields{
			{"id", b.nextID()}, {"block", b.block}, {"kind", rego.Word("variable")}, {"shown", text(analysis.variableName(variable))},
			{"name", text(variable.Name)}, {"value", text(knownText(variable.Value))}, {"program", optional(setFor)},
			{"harmless", when(programs.HarmlessVariable(variable.Name), yes)},
		}
		seen[variable.Command] = append(seen[variable.Command], fact.term())
		b.add("subjects", fact)
	}
	for i := range commands {
		if role := commands[i].Role; role != bash.Fed && role != bash.Unlikely {
			b.addWritten(&commands[i], commands[i+1:], seen[i])
		}
	}
	b.addRedirects(analysis.Analysis, commands)
}

// addWritten files a command as allow patterns see it: with its words as they
// stand, and again without the harmless global options.
func (b *builder) addWritten(c *command, later []command, variables []*ast.Term) {
	name, standard := programs.Installed(c.Program.String())
	if _, literal := c.Program.Value(); !literal || !standard {
		name, standard = "/"+name, false
	}
	risks := c.risks()
	var risk *ast.Term
	if len(risks) > 0 {
		risk = fields{{"kind", text(string(risks[0].Kind))}, {"flag", text(risks[0].Flag)}}.term()
	}
	b.add("subjects", fields{
		{"id", c.id}, {"block", b.block}, {"kind", rego.Word("command")}, {"shown", c.show()}, {"name", text(name)},
		{"role", c.role()}, {"risk", risk},
	})
	if !b.needs.Key("written", name) {
		return
	}

	words, kinds := make([]*ast.Term, len(c.Args)), make([]*ast.Term, len(c.Args))
	for i, arg := range c.Args {
		words[i], kinds[i] = text(knownText(arg)), rego.Word(kindOf(arg))
	}
	plainFrom := 0
	for _, risk := range risks {
		plainFrom = max(plainFrom, risk.Index+1)
		if kinds[risk.Index] = rego.Word(wordRisky); kindOf(c.Args[risk.Index]) != wordPlain {
			kinds[risk.Index] = rego.Word(wordMany)
		}
	}
	var places *ast.Term
	if !standard {
		places = b.exactPlaces(c.Dirs, c.Program)
	}
	reading := &c.read()[0]
	for _, skip := range slices.Compact([]int{0, reading.HarmlessPrefix()}) {
		// A preset reads whole commands, and a pattern only as many words as it has.
		end, forPreset := len(words), b.needs.Kind("written")
		if !forPreset {
			end = min(end, skip+b.needs.Words(name))
		}
		fact := append(make(fields, 0, 9), fields{
			{"id", c.id},
			{"words", array(words[skip:end])},
			{"kinds", array(kinds[skip:end])},
			{"plain_from", ast.InternedTerm(max(0, plainFrom-skip))},
			{"places", places},
			{"launched", b.launched(c, later, skip)},
			{"variables", when(variables != nil, array(variables))},
		}...)
		if forPreset {
			fact = append(fact, field{"own_flags", texts(reading.OwnFlags())}, field{"operand_count", ast.InternedTerm(len(reading.Operands))})
		}
		b.file("written", name, fact.term())
	}
}

// launched describes the command that a launcher runs, and any that this runs in
// turn, by the positions of the launcher's own words less the first skip.
func (b *builder) launched(launcher *command, later []command, skip int) *ast.Term {
	var all []*ast.Term
	for outer := launcher; outer.Launches && len(later) > 0 && b.spend(wordCost*len(outer.Args)); outer, later = &later[0], later[1:] {
		inner, at := &later[0], outer.Wrapped[0].Start+len(launcher.Args)-len(outer.Args)
		if at < 0 || !inner.isNamedBy(launcher.Args[at]) {
			break
		}
		plainFrom := 0
		for _, risk := range inner.risks() {
			plainFrom = max(plainFrom, risk.Index+1+len(launcher.Args)-len(inner.Args)-skip)
		}
		all = append(all, fields{{"id", inner.id}, {"at", ast.InternedTerm(at - skip)}, {"plain_from", ast.InternedTerm(plainFrom)}}.term())
	}
	return when(all != nil, array(all))
}

// isNamedBy reports whether a word is the command's program, perhaps with a version,
// or the script or module that Python is given.
func (c *command) isNamedBy(w word.Word) bool {
	name, _, _ := strings.Cut(w.String(), "@")
	return c.Program.Is(name) || c.name == "python" && slices.ContainsFunc(c.Args[:min(2, len(c.Args))], func(arg word.Word) bool { return arg.Is(name) })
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

func kindOf(w word.Word) string {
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
	for _, folder := range b.foldersOf(dirs) {
		if !b.afford(folder, w) {
			break
		}
		p := folder.Resolve(w)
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
	return array(places)
}

func (b *builder) addRedirects(analysis *bash.Analysis, commands []command) {
	opensInput := slices.ContainsFunc(analysis.Redirects, func(r bash.Redirect) bool { return !r.Writes })
	for _, redirect := range analysis.Redirects {
		shown := shownRedirect
		if redirect.Command >= 0 {
			shown = commands[redirect.Command].show()
		}
		target, _ := redirect.Target.Value()
		switch {
		case mayConnect(redirect.Target):
			b.add("subjects", fields{{"id", b.nextID()}, {"block", b.block}, {"kind", rego.Word("network")}, {"shown", shown}})
		case redirect.Writes:
			b.add("subjects", fields{{"id", b.nextID()}, {"block", b.block}, {"kind", rego.Word("write")}, {"shown", shown},
				{"places", b.exactPlaces(redirect.Dirs, redirect.Target)}, {"target", optional(target)}, {"opens_input", when(opensInput, yes)}})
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

package inline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Read returns the commands that code spells out, and the files and variables that
// it uses by itself. The pieces of code are lines of one program, and their parts
// that are not literal pass into the result.
func Read(language Language, code ...word.Word) ([]Call, []programs.Use) {
	if syntaxes[language] == nil {
		return nil, nil
	}
	e := evaluator{
		syntax: syntaxes[language], library: libraries[language], language: language,
		tokens: lex(language, code), frames: []frame{{kind: block}}, aliases: map[string]string{}, variables: map[string]assigned{},
		budget: leastBudget,
	}
	for _, line := range code {
		e.budget += budgetPerByte * (1 + parts(line.Parts).size())
	}
	e.copyBudget = e.budget / 8
	for len(e.tokens) > 0 {
		e.step(e.take())
	}
	for len(e.frames) > 1 {
		e.pop()
	}
	e.endStatement()
	return e.calls, withoutScratch(e.uses, code)
}

const (
	// budgetPerByte keeps the time linear however often a text is copied, split
	// and joined. What is past the budget counts as computed.
	budgetPerByte, leastBudget = 16, 16 << 10
	// maxNesting is deeper than Python itself lets brackets go.
	maxNesting = 256
	// maxName is longer than the name of any known function.
	maxName = 80
)

// evaluator works out literal expressions in one pass over the tokens. It has
// no grammar beyond brackets, members, calls and concatenation: any other
// operator or keyword starts a new expression.
type evaluator struct {
	*syntax
	*library
	language Language
	tokens   []token
	frames   []frame
	// aliases has the names that imports and assignments give to others.
	aliases map[string]string
	budget  int
	// copyBudget is for variables' values. It is smaller, so that using one often hides no later literal.
	copyBudget int
	// dir is where a literal chdir has gone.
	dir   *word.Word
	calls []Call
	uses  []programs.Use
	// variables has what each was last given in the text, whichever way the code runs.
	variables map[string]assigned
}

type frameKind uint8

const (
	block    frameKind = iota // the program, or braces
	group                     // parentheses
	brackets                  // a list
	index                     // brackets after an operand
	call                      // parentheses after an operand
	bareCall                  // arguments without parentheses
	quoted                    // a string
)

// frame is one level of brackets.
type frame struct {
	kind   frameKind
	yields yield
	// subject is what is called or indexed.
	subject value
	args    []argument

	// The expression being read is `key: target = left operator operand`.
	key      string
	target   value
	left     value
	operator string
	operand  value
	// fed is what awk prints into the command that the expression names.
	fed parts
	// tested is set when the next expression gives only a truth, as after `in` or `!`.
	tested bool
}

func (e *evaluator) top() *frame { return &e.frames[len(e.frames)-1] }

func (e *evaluator) peek() token {
	if len(e.tokens) == 0 {
		return token{}
	}
	return e.tokens[0]
}

func (e *evaluator) take() token {
	t := e.peek()
	e.tokens = e.tokens[min(1, len(e.tokens)):]
	return t
}

// charge pays for reading a value, and forgets it if the budget is spent.
func (e *evaluator) charge(v value) value {
	if e.budget > 0 {
		e.budget -= v.size()
	} else if v.isText() || v.kind == list {
		return value{kind: opaque}
	}
	return v
}

func (e *evaluator) step(t token) {
	switch f := e.top(); t.kind {
	case tokenName:
		if !e.readImport(t.text) {
			e.push(e.named(t.text))
			e.maybeBareCall()
		}
	case tokenKeyword:
		e.endBareCalls()
		e.expression()
		e.top().tested = t.text == "in" || t.text == "not" || t.text == "typeof"
	case tokenOperator:
		e.applyOperator(t.text)
	case tokenNewline:
		e.newline()
	case tokenOpen:
		e.openBracket(t.text)
	case tokenClose, tokenStringEnd:
		e.closeBracket(t.kind == tokenStringEnd)
	case tokenStringStart:
		e.enter(frame{kind: quoted, yields: t.yields, operand: value{kind: text}})
	case tokenPart:
		if f.kind == quoted {
			f.operand.parts = append(f.operand.parts, word.Part{Kind: t.part, Text: t.text})
		}
	default:
		e.push(value{kind: opaque})
	}
}

// push adds an operand, which may stand right after another.
func (e *evaluator) push(v value) {
	f := e.top()
	before := f.operand
	switch {
	case before.kind == nothing:
	case f.kind == quoted:
		f.operand.parts = append(f.operand.parts, e.charge(v).asText()...)
		return
	case e.language == Node && before.kind == name && v.kind == text: // a tagged template
		v = e.invoke(before, []argument{{value: v}})
	case e.language == Awk && before.kind != object && v.kind != object:
		f.left = e.combine(f.left, e.concat, before)
	case before.kind == text && before.member == "" && v.kind == text:
		v = e.combine(before, e.concat, v) // literals side by side are one
	default:
		e.expression()
	}
	f.operand = v
}

// expression ends the current expression and returns its value.
func (e *evaluator) expression() value {
	f := e.top()
	v := e.combine(f.left, f.operator, e.settle(f.operand))
	if f.tested && v.environment() != "" {
		v = value{kind: opaque}
	}
	f.left, f.operator, f.operand, f.tested = value{}, "", value{}, false
	if f.fed != nil && v.kind != nothing {
		e.script(v.asText(), nil)
		e.feed(v.asText(), f.fed, nil)
		f.fed = nil
	}
	return v
}

// settle calls a method that has no parentheses.
func (e *evaluator) settle(v value) value {
	if v.member != "" {
		return e.invoke(v, nil)
	}
	return v
}

func (e *evaluator) applyOperator(op string) {
	f := e.top()
	switch {
	case slices.Contains(e.members, op) && e.peek().kind == tokenName:
		if member := e.take().text; f.operand.kind == nothing && op == "::" {
			f.operand = e.named(member)
		} else {
			f.operand = e.member(e.settle(f.operand), member)
		}
		e.maybeBareCall()
	case op == e.concat || (op == "%" || op == "/") && (e.language == Python || e.language == Ruby):
		left := e.expression()
		f.left, f.operator = left, op
	case op == ",":
		e.endArgument()
	case op == ";":
		e.endStatement()
	case op == "=" && f.kind == call && e.language == Python,
		op == ":" && (f.kind == block || e.language == Ruby), op == "=>" && e.bareCalls:
		key := e.expression()
		f.key = cmp.Or(key.written, e.charge(key).parts.known())
	case op == "=" || op == ":=":
		f.target = e.expression()
	case op == e.concat+"=":
		f.target = e.expression()
		f.left, f.operator = f.target, e.concat
	case (op == "|" || op == "|&") && e.language == Awk:
		e.awkPipe()
	case op == "||" || op == "&&":
		e.endBareCalls()
		e.expression()
	default:
		e.expression()
		f.tested = op == "!"
	}
}

// awkPipe reads the | of `"command" | getline` or `print x | "command"`.
func (e *evaluator) awkPipe() {
	if e.peek().text == "getline" {
		e.script(e.expression().asText(), nil)
		return
	}
	e.endArgument()
	f := e.top()
	f.fed, f.args = append(join(e.items(f.args), " "), word.Part{}), nil
}

func (e *evaluator) endArgument() {
	v, f := e.expression(), e.top()
	e.assign(f.target, v)
	if v.kind != nothing {
		f.args = append(f.args, argument{f.key, v})
	}
	f.key, f.target = "", value{}
}

func (e *evaluator) endStatement() {
	e.endBareCalls()
	e.endArgument()
	if len(e.frames) == 1 || e.language == Awk {
		e.top().args = nil
	}
}

func (e *evaluator) newline() {
	f, next := e.top(), e.peek()
	continues := f.operand.kind == nothing || next.kind == tokenNewline ||
		next.kind == tokenOperator && (next.text == e.concat || slices.Contains(e.members, next.text))
	if !e.freeForm && !continues && (f.kind == bareCall || f.kind == block) {
		e.endStatement()
	}
}

// maybeBareCall opens the arguments of a known function that has no parentheses.
func (e *evaluator) maybeBareCall() {
	f, next := e.top(), e.peek()
	if !e.bareCalls || f.operand.kind != name || e.functions[f.operand.name] == nil {
		return
	}
	if next.kind == tokenStringStart || next.kind == tokenName || next.kind == tokenOpaque || next.text == "[" || next.text == "*" {
		e.openFrame(bareCall)
	}
}

func (e *evaluator) endBareCalls() {
	for e.top().kind == bareCall {
		e.pop()
	}
}

// enter starts a frame. Past maxNesting the frames around it are forgotten.
func (e *evaluator) enter(f frame) {
	if len(e.frames) == maxNesting {
		e.frames = e.frames[:1]
	}
	e.frames = append(e.frames, f)
}

// openFrame starts a frame whose subject is the current operand.
func (e *evaluator) openFrame(kind frameKind) {
	f := e.top()
	subject := f.operand
	f.operand = value{}
	e.enter(frame{kind: kind, subject: subject})
}

func (e *evaluator) openBracket(bracket string) {
	f := e.top()
	follows := f.operand.kind != nothing && f.kind != quoted
	switch {
	case bracket == "(" && follows && (e.language != Awk || f.operand.kind == name):
		e.openFrame(call)
	case bracket == "[" && follows, bracket == "{" && e.language == Perl && strings.HasPrefix(f.operand.name, "$"):
		e.openFrame(index)
	case bracket == "(":
		e.enter(frame{kind: group})
	case bracket == "[":
		e.enter(frame{kind: brackets})
	default:
		e.enter(frame{kind: block})
	}
}

// closeBracket ends a frame. A bracket too many ends neither a string nor the program.
func (e *evaluator) closeBracket(endsString bool) {
	e.endBareCalls()
	for endsString && len(e.frames) > 1 && e.top().kind != quoted {
		e.pop()
	}
	if len(e.frames) > 1 && endsString == (e.top().kind == quoted) {
		e.pop()
	}
}

// pop ends the innermost frame and hands its value to the one around it.
func (e *evaluator) pop() {
	if e.top().kind != quoted {
		e.endArgument()
	}
	f := *e.top()
	e.frames = e.frames[:len(e.frames)-1]
	switch {
	case f.kind == quoted:
		e.push(e.yield(f.yields, f.operand))
	case f.kind == call || f.kind == bareCall:
		e.push(e.invoke(f.subject, f.args))
	case f.kind == index:
		e.push(e.indexed(f.subject, f.args))
	case f.kind == block:
		e.push(value{kind: object, fields: f.args})
	case f.kind == group && len(f.args) == 1:
		e.push(f.args[0].value)
	default:
		e.push(value{kind: list, items: e.items(f.args)})
	}
}

func (e *evaluator) yield(y yield, v value) value {
	switch y {
	case aString:
		return v
	case aWordList:
		return e.charge(v).asText().split(blanks)
	case aCommand:
		e.script(e.charge(v).asText(), nil)
	}
	return value{kind: opaque}
}

// items flattens the arguments that have no key, less objects of options.
func (e *evaluator) items(args []argument) []parts {
	var items []parts
	for _, arg := range args {
		if arg.key == "" && arg.kind != object {
			items = append(items, e.charge(arg.value).asItems()...)
		}
	}
	return items
}

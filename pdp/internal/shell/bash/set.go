package bash

import "github.com/regent/regent/pdp/internal/shell/word"

// syntaxOptions has the options that change how later commands are read, and
// whether it is turning them on that does.
var syntaxOptions = map[string]bool{
	"k": true, "keyword": true, "H": true, "histexpand": true,
	"B": false, "braceexpand": false, "interactive_comments": false, "interactive-comments": false,
}

// setOption follows one option of set or shopt.
func (w *walker) setOption(option word.Word, on bool) {
	name, known := option.Value()
	if when, listed := syntaxOptions[name]; !known || listed && when == on {
		w.refuse(Dynamic, "A shell option that is unknown, or that changes how later commands are read, cannot be followed. Leave it out.")
	}
	if name == "u" || name == "nounset" {
		w.setFilled(noUnset, on)
	}
	w.lastPipe = w.lastPipe || name == "lastpipe"
	w.posixMode = w.posixMode || name == "posix"
	w.echoDecodes = w.echoDecodes || name == "xpg_echo"
}

func (w *walker) shopt(c call) {
	if on := c.hasFlag("s"); on || c.hasFlag("u") {
		for _, arg := range c.words[1:] {
			w.setOption(arg, on)
		}
	}
}

func (w *walker) set(c call) {
	args := c.words[1:]
	valid := true
	for len(args) > 0 {
		text, known := args[0].Value()
		if !known || text == "" || text[0] != '-' && text[0] != '+' {
			valid = valid && !mayBeOptions(args[0])
			break
		}
		if args = args[1:]; text == "--" {
			w.setArguments(args, valid)
			return
		}
		for _, flag := range text[1:] {
			if flag == 'o' && len(args) > 0 {
				w.setOption(args[0], text[0] == '-')
				args = args[1:]
			}
			w.setOption(word.Of(string(flag)), text[0] == '-')
		}
		valid = false
	}
	if len(args) > 0 {
		w.setArguments(args, valid)
	}
}

func (w *walker) setArguments(args value, certain bool) {
	b := &binding{name: positional, certain: true, value: args}
	if !certain {
		b = either(b, w.state.lookup(positional)).uncertain()
	}
	w.bind(b)
}

func (w *walker) shift(c call) {
	b := w.state.lookup(positional)
	if len(c.words) > 2 {
		w.mayAbort()
	}
	if b == nil {
		return
	}
	n := 1
	if len(c.words) > 1 {
		text, _ := word.Join(c.words[1:], " ").Value()
		n = decimal(text)
	}
	if rest, exact := shifted(b.value, n); w.trusts(b) && exact && n <= len(b.value) && len(b.guesses) == 0 {
		w.bind(&binding{name: positional, certain: true, value: rest})
		return
	}
	lost := *b.uncertain()
	lost.lost = true
	w.bind(&lost)
}

package programs

import (
	"slices"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// RiskKind says why a word may make a command run or write something.
type RiskKind string

// The kinds of risk.
const (
	RiskyFlag   RiskKind = "flag"
	RiskyScript RiskKind = "script"
	// UnknownWord could turn out to be a risky flag or script.
	UnknownWord RiskKind = "unknown"
)

// Risk is an argument that may make a command run or write something.
type Risk struct {
	Index int
	Kind  RiskKind
	// Flag is the canonical name of a RiskyFlag.
	Flag string
	// Wraps says that the flag does nothing but run the command that follows it.
	Wraps bool
}

// Risks returns the arguments that may make the command run or write something.
func (r *Reading) Risks() []Risk {
	var risks []Risk
	for i, option := range r.Options {
		p := r.own
		if i < r.globals {
			p = r.global
		}
		if listed(p.Risky, option.Name) && !r.writesNowhere(option) {
			risks = append(risks, Risk{option.Index, RiskyFlag, option.Name, listed(p.Wrappers, option.Name)})
		}
	}
	for _, i := range r.Unsure {
		beforeSubcommand := r.global.subcommands != nil && (len(r.Operands) == 0 || i <= r.Operands[0])
		if r.own.Risky != "" || beforeSubcommand && r.global.hasRisks() {
			risks = append(risks, Risk{Index: i, Kind: UnknownWord})
		}
	}
	return append(risks, r.scriptRisks()...)
}

func (e *entry) hasRisks() bool {
	for _, sub := range e.subcommands {
		if sub().Risky != "" {
			return true
		}
	}
	return e.Risky != ""
}

// writesNowhere reports whether an option's output file is no file at all.
func (r *Reading) writesNowhere(option Option) bool {
	target, _ := option.Value.Value()
	return (target == "/dev/null" || target == "-") && slices.ContainsFunc(r.own.Uses, func(u use) bool {
		return listed(u.Writes, option.Name)
	})
}

// scriptRisks reads the programs given to sed or awk: by -e, or else as the
// first operand.
func (r *Reading) scriptRisks() []Risk {
	if r.own.Script == "" {
		return nil
	}
	var risks []Risk
	check := func(index int, script word.Word) {
		if text, known := script.Value(); !known {
			risks = append(risks, Risk{Index: index, Kind: UnknownWord})
		} else if r.own.Script == "sed" && readSed(text).runsOrWrites || r.own.Script == "awk" && awkRunsOrWrites(text) {
			risks = append(risks, Risk{Index: index, Kind: RiskyScript})
		}
	}
	for _, option := range r.Options {
		if option.Name == "-e" && option.HasValue {
			check(option.End-1, option.Value)
		}
	}
	if !r.Has("-e -f") && len(r.Operands) > 0 {
		check(r.Operands[0], r.args[r.Operands[0]])
	}
	return risks
}

// HarmlessPrefix counts the first arguments that are global options which do
// not change what the command does, such as git's --no-pager.
func (r *Reading) HarmlessPrefix() int {
	end := 0
	for _, option := range r.Options[:r.globals] {
		if option.Index > end || !listed(r.global.Harmless, option.Name) || option.Value.Splits {
			return min(end, option.Index)
		}
		end = option.End
	}
	return end
}

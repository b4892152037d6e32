package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// gitScriptKeys are patterns of the settings that hold a script.
const gitScriptKeys = `core.pager core.editor core.sshcommand core.askpass core.gitproxy core.fsmonitor core.alternaterefscommand
	pager.* sequence.editor diff.external interactive.difffilter gpg.program gpg.*.program gpg.ssh.defaultkeycommand
	diff.*.command diff.*.textconv difftool.*.cmd mergetool.*.cmd merge.*.driver filter.*.clean filter.*.smudge filter.*.process
	remote.*.uploadpack remote.*.receivepack uploadpack.packobjectshook trailer.*.cmd trailer.*.command browser.*.cmd man.*.cmd`

// gitBangKeys are patterns of the settings that hold a script after a !.
const gitBangKeys = "alias.* credential.helper credential.*.helper submodule.*.update"

func matchesKey(patterns, key string) bool {
	key = strings.ReplaceAll(strings.ToLower(key), "/", "_")
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		matched, err := path.Match(pattern, key)
		return matched && err == nil
	})
}

func git(u *unwrapper) {
	for _, setting := range u.given("--config-env") {
		if key, _, found := setting.Cut("="); !found || matchesKey(gitScriptKeys, key) || matchesKey(gitBangKeys, key) {
			u.Unclear = "With --config-env, git takes a command from a variable that is not known before it runs. Use -c instead."
		}
	}
	gitSettings(u)
	u.subcommand()
}

// gitSettings runs what -c sets.
func gitSettings(u *unwrapper) {
	// Aliases may name each other, so each gets the arguments if any is called.
	var arguments []word.Word
	if len(u.Operands) > 0 && slices.ContainsFunc(u.given("-c"), func(setting word.Word) bool {
		return strings.HasPrefix(strings.ToLower(setting.Head()), "alias."+strings.ToLower(u.args[u.Operands[0]].Head()))
	}) {
		arguments = u.words(u.Operands[1:])
	}
	for _, setting := range u.given("-c") {
		key, value, found := setting.Cut("=")
		_, known := setting.Value()
		alias := matchesKey("alias.*", key)
		switch {
		case !u.spend(len(gitScriptKeys)/4 + len(key) + len(arguments)):
		case !found && !known:
			u.unclearWord()
		case !found:
		case matchesKey(gitScriptKeys, key):
			if text, _ := value.Value(); !listed("true false on off yes no 0 1", text) {
				u.runScript(value)
			}
		case matchesKey(gitBangKeys, key) && strings.HasPrefix(value.Head(), "!"):
			u.runScript(withArguments(value.From(1), arguments), append([]word.Word{value}, arguments...)...)
		case matchesKey(gitBangKeys, key) && !known:
			u.unclearWord()
		case alias:
			words, _ := word.SplitQuoted(word.Of(value.Head()), false)
			u.runArgv(slices.Concat([]word.Word{word.Of("git")}, words, arguments))
		case matchesKey(gitBangKeys, key) && strings.ContainsAny(value.Head(), "/;&|$`\n"):
			u.runScript(value)
		}
	}
}

func withArguments(script word.Word, arguments []word.Word) word.Word {
	if len(arguments) == 0 {
		return script
	}
	return word.Concat(script, word.Of(` "$@"`))
}

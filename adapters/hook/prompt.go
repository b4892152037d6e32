package hook

import (
	"regexp"
	"slices"
	"strings"
)

// geminiAttachments starts the files that Gemini CLI adds to a prompt.
const geminiAttachments = "--- Content from referenced files ---"

// userText returns what the user wrote, or "" if the prompt may be someone else's. Hosts
// send sub-agents' messages and reports of background work through the same event, and
// some mark those only by a tag in the text.
func userText(p *payload) string {
	text, _, _ := strings.Cut(p.text("prompt"), geminiAttachments)
	marks := regexp.MustCompile(`(?m)^\s*(<[a-z]+[-_][-_a-z]+[ >]|\[SYSTEM\b|Stop hook feedback:)`)
	if p.has("agent_id") || !slices.Contains([]string{"", "user", "sdk"}, p.text("source")) || marks.MatchString(text) {
		return ""
	}
	return text
}

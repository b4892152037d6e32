package hook

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/pdp"
)

// output is a tool's result, in a host's terms.
type output struct {
	// texts are its parts, unless the host gives the whole MCP result.
	texts  []string
	whole  jsontext.Value
	failed bool
	// unsure says that the call may still be running, or that the host does not tell how it ended.
	unsure bool
	// replace returns the answer that puts other texts in the place of texts. withhold
	// returns the one that gives only a reason.
	replace  func(texts []string) string
	withhold func(reason string) string
}

type textItem struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type textResult struct {
	Content []textItem `json:"content"`
	IsError bool       `json:"isError,omitzero"`
}

func (o output) result(call pdp.Call) pdp.Result {
	body := o.whole
	if body == nil {
		result := textResult{IsError: o.failed}
		for _, text := range o.texts {
			result.Content = append(result.Content, textItem{"text", text})
		}
		body = encode(result)
	}
	return pdp.Result{Call: call, Body: []byte(body), More: o.unsure}
}

// answer returns "" if the host is to keep the result.
func (o output) answer(d pdp.ResultDecision) string {
	var redacted textResult
	switch {
	case d.Action == pdp.Pass:
		return ""
	case d.Action == pdp.Withhold:
		return o.withhold(d.Reason)
	case o.replace == nil || json.Unmarshal(d.Body, &redacted) != nil || len(redacted.Content) != len(o.texts):
		return o.withhold("The call ran, but the policy redacts its result, which this hook cannot do.")
	}
	texts := make([]string, len(o.texts))
	for i, item := range redacted.Content {
		texts[i] = item.Text
	}
	return o.replace(texts)
}

func encode(value any) jsontext.Value {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // strings and JSON always encode
	return text
}

// notText are the keys whose strings are not part of a tool's text. A host ignores a
// replacement in which one of them has changed.
var notText = []string{"type", "filePath", "base64", "mimeType", "media_type", "persistedOutputPath"}

// alwaysText are the keys whose strings are text even if they look like a label.
var alwaysText = []string{"", "stdout", "stderr", "content", "text", "result", "output", "data", "llmContent"}

func isLabel(s string) bool {
	return len(s) <= 32 && !strings.ContainsFunc(s, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') })
}

// mapTexts returns a value with each of its texts changed, and every other byte as it was.
func mapTexts(value jsontext.Value, change func(string) string) (changed jsontext.Value) {
	dec, from := jsontext.NewDecoder(strings.NewReader(string(value))), 0
	var key string
	for {
		kind, index := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			return append(changed, value[from:]...)
		}
		if token.Kind() != '"' {
			continue
		}
		text, end := token.String(), int(dec.InputOffset())
		if kind == '{' && index%2 == 0 {
			key = text
			continue
		}
		isValueOfKey := kind == '{'
		if text == "" || isValueOfKey && (slices.Contains(notText, key) || isLabel(text) && !slices.Contains(alwaysText, key)) {
			continue
		}
		changed, from = append(append(changed, value[from:openingQuote(value, end)]...), mcp.Quote(change(text))...), end
	}
}

// openingQuote returns the start of the JSON string that ends at end.
func openingQuote(value []byte, end int) int {
	start := end - 2
	for value[start] != '"' || start > 0 && value[start-1] == '\\' {
		start--
	}
	return start
}

func textsOf(value jsontext.Value) (texts []string) {
	mapTexts(value, func(text string) string {
		texts = append(texts, text)
		return ""
	})
	return texts
}

// withTexts returns a value with these in the place of its texts, and none in the rest.
func withTexts(value jsontext.Value, texts ...string) jsontext.Value {
	return mapTexts(value, func(string) (text string) {
		if len(texts) > 0 {
			text, texts = texts[0], texts[1:]
		}
		return text
	})
}

// members returns those of an object that the host wrote, and none of any other value.
func members(value jsontext.Value) (fields map[string]jsontext.Value) {
	_ = json.Unmarshal(value, &fields) // Any other value has none.
	return fields
}

// isSet reports whether any of the keys has a value other than null, false or "".
func isSet(fields map[string]jsontext.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		return !slices.Contains([]string{"", "null", "false", `""`}, string(fields[key]))
	})
}

// readClaudeOutput keeps the result's shape, since Claude Code ignores a replacement that lacks it.
func readClaudeOutput(p *payload, c toolCall) output {
	response := p.fields["tool_response"]
	fields := members(response)
	update := func(value jsontext.Value) string {
		older := ""
		if c.server != "" {
			older = fmt.Sprintf(`,"updatedMCPToolOutput":%s`, value)
		}
		return fmt.Sprintf(`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":%s%s}}`, value, older)
	}
	o := output{
		texts:   textsOf(response),
		failed:  isSet(fields, "interrupted", "returnCodeInterpretation", "isError"),
		unsure:  isSet(fields, "backgroundTaskId", "isAsync"),
		replace: func(texts []string) string { return update(withTexts(response, texts...)) },
	}
	o.withhold = func(reason string) string {
		switch {
		case c.server != "":
			return update(encode([]textItem{{"text", reason}}))
		case c.name == "Read": // The file may be an image.
			return update(fmt.Appendf(nil, `{"type":"text","file":{"filePath":%s,"content":%s,"numLines":1,"startLine":1,"totalLines":1}}`,
				mcp.Quote(c.given.text("file_path")), mcp.Quote(reason)))
		case c.name == "Bash": // The original may name a file that holds all of the output.
			return update(fmt.Appendf(nil, `{"stdout":%s,"stderr":"","interrupted":false,"isImage":false}`, mcp.Quote(reason)))
		}
		return update(withTexts(response, reason))
	}
	return o
}

// readClaudeFailure is for an event whose result Claude Code lets no hook change.
func readClaudeFailure(p *payload, _ toolCall) output {
	return output{texts: []string{p.text("error")}, failed: true, withhold: func(string) string {
		return fmt.Sprintf(`{"systemMessage":%s}`, mcp.Quote("Regent could not keep the output of a failed call from the model: Claude Code lets no hook change it."))
	}}
}

// refusing returns the withhold of a host that gives the model a refusal's reason as the result.
func refusing(decision string) func(string) string {
	return func(reason string) string {
		return fmt.Sprintf(`{"decision":%q,"reason":%s}`, decision, mcp.Quote(reason))
	}
}

// readOutput takes a value that is an MCP result as it is.
func readOutput(value jsontext.Value, c toolCall) output {
	if c.server != "" && members(value)["content"].Kind() == '[' {
		return output{whole: value}
	}
	return output{texts: textsOf(value)}
}

// readCodexOutput is unsure of every command, as Codex does not tell its exit status.
func readCodexOutput(p *payload, c toolCall) output {
	o := readOutput(p.fields["tool_response"], c)
	o.unsure, o.withhold = c.shell, refusing("block")
	return o
}

// Gemini CLI puts these marks around a text, to warn the model of it.
const untrustedStart, untrustedEnd = "<untrusted_context>\n", "\n</untrusted_context>"

func readGeminiOutput(p *payload, c toolCall) output {
	fields := members(p.fields["tool_response"])
	o := output{texts: textsOf(fields["llmContent"]), failed: isSet(fields, "error"), withhold: refusing("deny")}
	for i, text := range o.texts {
		o.texts[i] = strings.TrimSuffix(strings.TrimPrefix(text, untrustedStart), untrustedEnd)
	}
	if c.shell {
		// A command can print these lines too, but only to its own loss.
		text := strings.Join(o.texts, "\n")
		o.failed = o.failed || regexp.MustCompile(`(?m)^(Exit Code: [^0]|Signal: [^(]|Command was (automatically )?cancelled)`).MatchString(text)
		o.unsure = isSet(members(c.tool.arguments), "is_background") || strings.HasPrefix(text, "Command moved to background")
	}
	o.replace = func(texts []string) string {
		return o.withhold("The call ran. This is its result, with parts redacted:\n" + untrustedStart + strings.Join(texts, "\n") + untrustedEnd)
	}
	return o
}

// readCursorOutput serves all of Cursor's events, none of which can change a result.
func readCursorOutput(p *payload, c toolCall) output {
	text := cmp.Or(p.text("result_json"), p.text("tool_output"), p.text("output"), p.text("error_message"))
	o := output{texts: []string{text}}
	if value := jsontext.Value(text); !p.has("output") && value.Kind() == '{' && value.IsValid() {
		o = readOutput(value, c)
	}
	// It does not tell a command's exit status.
	o.failed, o.unsure, o.withhold = p.has("error_message"), c.shell, func(string) string { return "" }
	return o
}

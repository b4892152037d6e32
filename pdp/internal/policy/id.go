package policy

import (
	"errors"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

const maxIDBytes = 128

// CheckID says what is wrong with the id of a rule, if anything is.
func CheckID(id string) error {
	if id == "" || len(id) > maxIDBytes || strings.Trim(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/") != "" {
		return errors.New(`an id must be 1 to 128 letters, digits and "-_.:/", such as "no-force-push"`)
	}
	return nil
}

func (l *loader) id(rule, id *jsonc.Node) {
	if !l.Is(id, jsonc.String) {
		return
	}
	if err := CheckID(id.Text); err != nil {
		l.Errorf(id, "%v", err)
	} else if first, taken := l.ids[id.Text]; taken {
		l.Errorf(id, "the rule on line %d has the id %s too; give each its own", first.Position.Line, source.Quote(id.Text))
	} else if l.ids == nil {
		l.ids = map[string]Origin{id.Text: origin(rule)}
	} else {
		l.ids[id.Text] = origin(rule)
	}
}

func (l *loader) idsByPointer() map[string]string {
	if l.ids == nil {
		return nil
	}
	ids := make(map[string]string, len(l.ids))
	for id, rule := range l.ids {
		ids[rule.Pointer] = id
	}
	return ids
}

// ID returns the id of the rule that a decision names, or "". An entry's id also
// stands for its "action" and "rate_limit", which have no place for one.
func (d *Document) ID(pointer string) string {
	for _, field := range []string{"", "/action", "/rate_limit"} {
		if rule, found := strings.CutSuffix(pointer, field); found && d.IDs[rule] != "" {
			return d.IDs[rule]
		}
	}
	return ""
}

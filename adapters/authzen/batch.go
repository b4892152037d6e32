package authzen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/observe"
)

const (
	maxBatch = 1000
	// batchTimeout ends a batch of slow decisions while its client still waits.
	batchTimeout = 20 * time.Second
)

// semantics say whether a decision is the last of its batch.
var semantics = map[string]func(allowed bool) bool{
	"execute_all":            func(bool) bool { return false },
	"deny_on_first_deny":     func(allowed bool) bool { return !allowed },
	"permit_on_first_permit": func(allowed bool) bool { return allowed },
}

// parts are an evaluation's, unread.
type parts struct {
	Subject  jsontext.Value `json:"subject"`
	Action   jsontext.Value `json:"action"`
	Resource jsontext.Value `json:"resource"`
	Context  jsontext.Value `json:"context"`
}

type batch struct {
	parts
	Evaluations []jsontext.Value `json:"evaluations"`
	Options     struct {
		Semantic string `json:"evaluations_semantic"`
	} `json:"options"`
}

// batch judges in order, so that what follows the last decision spends nothing.
func (s service) batch(ctx context.Context, body []byte) (response, error) {
	var b batch
	var defaults evaluation
	if err := cmp.Or(decode(body, &b), decode(body, &defaults)); err != nil {
		return response{}, err
	}
	isLast, known := semantics[cmp.Or(b.Options.Semantic, "execute_all")]
	switch {
	case !known:
		return response{}, errors.New("options.evaluations_semantic is none of execute_all, deny_on_first_deny and permit_on_first_permit")
	case len(b.Evaluations) == 0:
		return s.evaluate(ctx, defaults)
	case len(b.Evaluations) > maxBatch:
		return response{}, tooLarge{fmt.Errorf("it has more than the limit of %d evaluations", maxBatch)}
	case b.expandedSize() > int64(s.gate.Limit()):
		return response{}, tooLarge{fmt.Errorf("with its defaults written out it is larger than the limit of %d bytes (--max-request-bytes)", s.gate.Limit())}
	}

	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	var all response
	for _, item := range b.Evaluations {
		one, err := s.evaluateItem(ctx, item, defaults)
		if err != nil {
			observe.Refused(ctx, observe.Unreadable)
			one = refusal(err)
		}
		all.Evaluations = append(all.Evaluations, one)
		if isLast(*one.Decision) {
			break
		}
	}
	return all, nil
}

// evaluateItem takes each part that the item lacks, whole, from the defaults.
func (s service) evaluateItem(ctx context.Context, item jsontext.Value, defaults evaluation) (response, error) {
	var e evaluation
	switch err := decode(item, &e); {
	case err != nil:
		return response{}, err
	case ctx.Err() != nil:
		return response{}, fmt.Errorf("the batch took longer than the limit of %v", batchTimeout)
	}
	e.Subject, e.Action = cmp.Or(e.Subject, defaults.Subject), cmp.Or(e.Action, defaults.Action)
	e.Resource, e.Context = cmp.Or(e.Resource, defaults.Resource), cmp.Or(e.Context, defaults.Context)
	if defaults.Unknown.holdsArguments() {
		e.Unknown = defaults.Unknown
	}
	return s.evaluate(ctx, e)
}

// expandedSize counts a default once for each use, as the work grows that way.
func (b batch) expandedSize() (size int64) {
	for _, item := range b.Evaluations {
		var own parts
		_ = decode(item, &own) // its own evaluation reports this
		for _, pair := range [][2]jsontext.Value{{own.Subject, b.Subject}, {own.Action, b.Action}, {own.Resource, b.Resource}, {own.Context, b.Context}} {
			if present(pair[0]) == nil {
				size += int64(len(pair[1]))
			}
		}
		size += int64(len(item))
	}
	return size
}

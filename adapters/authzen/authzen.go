// Package authzen offers decisions through the OpenID AuthZEN Authorization API
// 1.0: single and batch evaluation, and the metadata document.
package authzen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
)

// The paths that a [Handler] answers.
const (
	// Prefix holds the evaluation endpoints.
	Prefix = "/access/v1/"
	// MetadataPath is where clients discover them.
	MetadataPath = "/.well-known/authzen-configuration"
)

const (
	singlePath  = Prefix + "evaluation"
	batchPath   = Prefix + "evaluations"
	contentType = "application/json"
	requestID   = "X-Request-ID"
)

// Options configure the handler.
type Options = mcp.Options

// Handler serves the API. Its callers name the grant, so it must be open to
// enforcement points alone.
func Handler(decider pdp.Decider, opts Options) http.Handler {
	s := service{mcp.Gate{Decider: decider, MaxRequestBytes: opts.MaxRequestBytes, Logger: opts.Logger}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+singlePath, s.endpoint(s.single))
	mux.HandleFunc("POST "+batchPath, s.endpoint(s.batch))
	mux.HandleFunc("GET "+MetadataPath, metadata)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id := r.Header.Get(requestID); id != "" {
			w.Header().Set(requestID, id)
		}
		mux.ServeHTTP(w, r)
	})
}

type service struct{ gate mcp.Gate }

// tooLarge is a request past a limit.
type tooLarge struct{ error }

// endpoint answers with what evaluate makes of the body. An error means that
// nothing was judged.
func (s service) endpoint(evaluate func(context.Context, []byte) (response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := observe.Enter(r.Context(), observe.Relayed(r, observe.AuthZEN))
		var answer response
		body, share, err := budget.ReadBody(r, s.gate.Limit())
		defer share.Release()
		if err = s.checkBody(r, body, err); err == nil {
			answer, err = evaluate(ctx, body)
		}
		switch {
		case err == nil:
			reply(w, answer)
		case errors.Is(err, budget.ErrOverloaded):
			// Unlike an error's status, this cannot be taken for an outage.
			observe.Refused(ctx, observe.Overload)
			reply(w, refusal(err))
		case errors.As(err, new(tooLarge)):
			observe.Refused(ctx, observe.TooLarge)
			http.Error(w, unreadable(err), http.StatusRequestEntityTooLarge)
		default:
			observe.Refused(ctx, observe.Unreadable)
			http.Error(w, unreadable(err), http.StatusBadRequest)
		}
	}
}

func (s service) checkBody(r *http.Request, body []byte, readErr error) error {
	mediaType, params, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil || mediaType != contentType || !strings.EqualFold(cmp.Or(params["charset"], "utf-8"), "utf-8") {
		return fmt.Errorf("its Content-Type is not %s in UTF-8", contentType)
	}
	switch {
	case errors.Is(readErr, budget.ErrOverloaded):
		return readErr
	case readErr != nil:
		return errors.New("its body was cut short")
	case len(body) > s.gate.Limit():
		return tooLarge{fmt.Errorf("it is larger than the limit of %d bytes (--max-request-bytes)", s.gate.Limit())}
	}
	return nil
}

func (s service) single(ctx context.Context, body []byte) (response, error) {
	began := time.Now()
	var e evaluation
	if err := decode(body, &e); err != nil {
		return response{}, err
	}
	return s.evaluate(budget.WithSpent(ctx, len(body), time.Since(began)), e)
}

func (s service) evaluate(ctx context.Context, e evaluation) (response, error) {
	if err := e.checkComplete(); err != nil {
		return response{}, err
	}
	call, err := e.call()
	if err != nil {
		observe.Refused(ctx, observe.Unreadable)
		return refusal(err), nil
	}
	decision := s.gate.Ask(ctx, call)
	if decision.Verdict == pdp.ApprovalRequired && decision.ApprovalID == "" {
		decision.Reason += " To open or use a request for approval, the gateway must set context.spend."
	}
	return newResponse(decision), nil
}

// metadata names the endpoints as the client reached them, which the
// specification demands. The listener has checked the Host.
func metadata(w http.ResponseWriter, r *http.Request) {
	base := "http://" + r.Host
	if r.TLS != nil {
		base = "https://" + r.Host
	}
	reply(w, map[string]string{
		"policy_decision_point":       base,
		"access_evaluation_endpoint":  base + singlePath,
		"access_evaluations_endpoint": base + batchPath,
	})
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", contentType)
	// A reason may hold invalid UTF-8. With that replaced, only a write can fail,
	// and then the client has gone.
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
}

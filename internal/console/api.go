package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/regent/regent/pdp/admin"
)

const (
	apiPrefix = Prefix + "api/"
	// maxFormBytes bounds every request but the playground's.
	maxFormBytes = 16 << 10
)

// An endpoint answers a person who has signed in, with a value to send as JSON.
// JavaScript rounds numbers, so those that must stay exact are sent as strings.
type endpoint func(r *http.Request, who string) (any, error)

var (
	errSignedOut = errors.New("your session has ended")
	errCrossSite = errors.New("the console refuses requests from another site's pages")
	errRequest   = errors.New("the request is not valid")
	errNoLog     = errors.New("the decision log is not kept in a folder")
	errNoPolicy  = errors.New("the console has no policy")
)

var statuses = map[error]int{
	errSignedOut:       http.StatusUnauthorized,
	errBadLink:         http.StatusUnauthorized,
	errBadToken:        http.StatusUnauthorized,
	errCrossSite:       http.StatusForbidden,
	errRequest:         http.StatusBadRequest,
	errNoLog:           http.StatusNotFound,
	errNoPolicy:        http.StatusNotFound,
	admin.ErrInvalid:   http.StatusBadRequest,
	admin.ErrNotFound:  http.StatusNotFound,
	admin.ErrForbidden: http.StatusForbidden,
	admin.ErrRuled:     http.StatusConflict,
}

func statusOf(err error) int {
	for known, status := range statuses {
		if errors.Is(err, known) {
			return status
		}
	}
	return http.StatusInternalServerError
}

func answer(handle func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var result any
		err := errCrossSite
		// Another port of this host is "same-site". A plain GET from there has no Origin.
		if site := r.Header.Get("Sec-Fetch-Site"); site == "" || site == "same-origin" {
			result, err = handle(r)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(statusOf(err))
			result = map[string]string{"error": err.Error()}
		}
		_ = json.NewEncoder(w).Encode(result) // The browser has gone.
	})
}

func readBody(r *http.Request, maxBytes int64, into any) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBytes+1))
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", errRequest, err)
	case int64(len(body)) > maxBytes:
		return fmt.Errorf("%w: it is longer than the limit of %d bytes", errRequest, maxBytes)
	case jsonv2.Unmarshal(body, into, jsonv2.RejectUnknownMembers(true)) != nil:
		// The decoder's error could quote a credential.
		return fmt.Errorf("%w: its body is not the JSON that the page sends", errRequest)
	}
	return nil
}

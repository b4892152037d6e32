package httpport

import (
	"log/slog"
	"net/http"

	"github.com/regent/regent/internal/observe"
)

// recoverPanics keeps a panic's value, which could quote a call, from the log, where
// net/http would write it. The response may be half sent, so it is broken off.
// Adapters deny in their own form where a decision panics, and never get here.
func recoverPanics(handler http.Handler, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so.
				observe.Refused(r.Context(), observe.Panic)
				observe.LogPanic(logger, "a handler", cause)
			}
			panic(http.ErrAbortHandler)
		}()
		handler.ServeHTTP(w, r)
	})
}

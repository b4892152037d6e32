package httpport

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAPanicsValueIsNotLogged(t *testing.T) {
	var log strings.Builder
	handler := recoverPanics(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("hunter2") }), slog.New(slog.NewTextHandler(&log, nil)))
	defer func() {
		// That is the one value which net/http does not log.
		if cause := recover(); cause != any(http.ErrAbortHandler) || !strings.Contains(log.String(), "panicked") || strings.Contains(log.String(), "hunter2") {
			t.Errorf("got %v and the log %s", cause, &log)
		}
	}()
	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
}

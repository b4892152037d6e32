package proxy

import (
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
)

// writeTimeout is how long a client may take over one write. A response as a
// whole has no deadline, as a tool or a stream may take any time.
const writeTimeout = time.Minute

// response is the answer to an HTTP client, and a relay.Writer for the server's.
type response struct {
	http.ResponseWriter
	control *http.ResponseController
	// relayed has the status and headers that go before the first part.
	relayed *http.Response
	started bool
}

func newResponse(w http.ResponseWriter) *response {
	r := &response{ResponseWriter: w, control: http.NewResponseController(w)}
	r.setDeadline(time.Time{})
	return r
}

// close bounds the last write, which comes after the handler has returned.
func (r *response) close() { r.setDeadline(time.Now().Add(writeTimeout)) }

func (r *response) setDeadline(t time.Time) {
	_ = r.control.SetWriteDeadline(t) // a writer without deadlines has no slow client
}

// answer replies in the server's place.
func (r *response) answer(a mcp.Answer) {
	r.relayed = &http.Response{StatusCode: a.Status, Header: http.Header{"Content-Type": {mcp.ContentType}}}
	maps.Copy(r.relayed.Header, a.Header)
	_ = r.Put(a.Body, true) // a client that has gone needs no answer
}

func (r *response) json(status int, body []byte) { r.answer(mcp.Answer{Status: status, Body: body}) }

func (r *response) start() {
	if !r.started {
		r.started = true
		// Without the key, Go would guess a type that the server did not give.
		r.Header()["Content-Type"] = nil
		maps.Copy(r.Header(), r.relayed.Header)
		r.WriteHeader(r.relayed.StatusCode)
	}
}

func (r *response) Put(part []byte, _ bool) error {
	if r.start(); len(part) == 0 {
		return nil
	}
	return r.timed(func() error {
		_, err := r.Write(part)
		return err
	})
}

func (r *response) timed(write func() error) error {
	r.setDeadline(time.Now().Add(writeTimeout))
	defer r.setDeadline(time.Time{})
	return write()
}

// flushFirst reads from the server, but sends what it has before it waits.
type flushFirst struct {
	body io.Reader
	to   *response
}

func (f flushFirst) Read(p []byte) (int, error) {
	f.to.start()
	if err := f.to.timed(f.to.control.Flush); err != nil {
		return 0, err
	}
	return f.body.Read(p)
}

// Package webhook announces requests for approval, in a form that Slack's
// incoming webhooks take.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp/admin"
)

const (
	queueLength    = 256
	attemptTimeout = 5 * time.Second
	// maxRetryAfter keeps one odd answer from silencing the webhook for good.
	maxRetryAfter = time.Hour
)

// pauses come before each attempt.
var pauses = []time.Duration{0, 250 * time.Millisecond, 2 * time.Second, 10 * time.Second}

// Sender posts messages in the background, one at a time.
type Sender struct {
	url, secret string
	logger      *slog.Logger
	client      *http.Client
	queue       chan request
	// console is the URL of the console's page, if one is known.
	console atomic.Pointer[string]
	// quietUntil is when the receiver has asked to hear from Regent again.
	quietUntil time.Time

	// closing is closed when no more is to come, and done when all is dealt with.
	closing, done chan struct{}
	abandon       context.CancelFunc
}

// Start returns a sender, which the caller must stop. With no secret, messages
// are not signed. The address is itself a secret, and is in no error or log.
func Start(address, secret string, logger *slog.Logger) (*Sender, error) {
	if u, err := url.Parse(address); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return nil, errors.New("the webhook's URL must start with https:// or http:// and name a host")
	}
	ctx, abandon := context.WithCancel(context.Background())
	s := &Sender{
		url: address, secret: secret, logger: logger,
		client: &http.Client{
			Timeout:       attemptTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		queue: make(chan request, queueLength), closing: make(chan struct{}), done: make(chan struct{}), abandon: abandon,
	}
	go s.run(ctx)
	return s, nil
}

// OfferConsole has messages link to the console at an origin, or at its page. The first
// that is not empty is kept. A nil Sender takes none.
func (s *Sender) OfferConsole(address string) {
	if s != nil && address != "" {
		s.console.CompareAndSwap(nil, new(strings.TrimSuffix(strings.TrimRight(address, "/"), "/console")+"/console/"))
	}
}

// Announce never waits. If too many messages are queued, it drops this one.
func (s *Sender) Announce(approval admin.Approval) {
	summary := summarize(approval)
	if page := s.console.Load(); page != nil {
		summary.URL = *page + "#/approvals/" + approval.ID
	}
	select {
	case s.queue <- summary:
	default:
		s.failed(approval.ID, errors.New("too many messages are waiting"))
	}
}

// Stop gives the queued messages some time to go, and abandons the rest.
func (s *Sender) Stop(grace time.Duration) {
	close(s.closing)
	defer s.abandon()
	defer time.AfterFunc(grace, s.abandon).Stop()
	<-s.done
}

func (s *Sender) run(ctx context.Context) {
	defer close(s.done)
	for {
		select {
		case r := <-s.queue:
			if err := s.deliver(ctx, r.message()); err != nil {
				s.failed(r.ID, err)
			}
		case <-s.closing:
			if len(s.queue) == 0 {
				return
			}
		}
	}
}

func (s *Sender) failed(id string, cause error) {
	s.logger.Warn("the webhook was not told of a request", "approval", id, "cause", cause)
}

func (s *Sender) deliver(ctx context.Context, body []byte) error {
	err := errors.New("it has asked Regent to wait")
	for _, pause := range pauses {
		if wait := max(pause, time.Until(s.quietUntil)); wait > 0 {
			select {
			case <-ctx.Done():
				return err
			case <-time.After(wait):
			}
		}
		var retryable bool
		if retryable, err = s.post(ctx, body); !retryable {
			break
		}
	}
	return err
}

// retryAfter reads the header, in seconds or as a date. It is not positive if there is none.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	at, _ := http.ParseTime(header) // The zero time is long past.
	return time.Until(at)
}

// post reports whether a failure is worth another attempt.
func (s *Sender) post(ctx context.Context, body []byte) (retryable bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return false, withoutURL(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if s.secret != "" {
		timestamp := strconv.FormatInt(time.Now().Unix(), 10)
		mac := hmac.New(sha256.New, []byte(s.secret))
		fmt.Fprintf(mac, "%s.%s", timestamp, body)
		req.Header.Set("Regent-Timestamp", timestamp)
		req.Header.Set("Regent-Signature", "v1="+hex.EncodeToString(mac.Sum(nil)))
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return true, withoutURL(err)
	}
	resp.Body.Close()
	code := resp.StatusCode
	if code/100 == 2 {
		return false, nil
	}
	s.quietUntil = time.Now().Add(min(retryAfter(resp.Header.Get("Retry-After")), maxRetryAfter))
	return code/100 == 5 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests, fmt.Errorf("it answered with HTTP status %d", code)
}

// withoutURL replaces an error of net/http, which quotes the URL.
func withoutURL(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return errors.New("its certificate is not trusted")
	}
	if failure, ok := errors.AsType[*url.Error](err); ok && failure.Timeout() || errors.Is(err, context.Canceled) {
		return errors.New("it did not answer in time")
	}
	return errors.New("it could not be reached")
}

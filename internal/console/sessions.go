package console

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp/admin"
)

// LinkLifetime is short, as a link stays in logs and in terminals' scrollback.
const LinkLifetime = 10 * time.Minute

const (
	sessionLifetime = 12 * time.Hour
	maxSessions     = 1000
)

var (
	errBadLink  = errors.New("this link has been used or has expired")
	errBadToken = errors.New("you cannot sign in")
)

// Secrets are looked up by digest, so that timing tells nothing of them.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// pass is what a link or a session stands for.
type pass struct {
	name    string
	expires time.Time
	// adminToken is set if the session began with one.
	adminToken string
}

// sessions live in memory, so they end with the process.
type sessions struct {
	identify func(token string) (admin.Person, error)
	now      func() time.Time
	open     *lru.Cache[digest, pass]

	mu         sync.Mutex
	linkSecret digest
	link       pass
}

func newSessions(identify func(string) (admin.Person, error), now func() time.Time) *sessions {
	if identify == nil {
		identify = func(string) (admin.Person, error) { return admin.Person{}, admin.ErrUnknownToken }
	}
	open, _ := lru.New[digest, pass](maxSessions) // The size is above zero.
	return &sessions{identify: identify, now: now, open: open}
}

func (s *sessions) newLink(name string) (secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	secret = rand.Text()
	s.linkSecret, s.link = digestOf(secret), pass{name: name, expires: s.now().Add(LinkLifetime)}
	return secret
}

func (s *sessions) useLink(secret string) (pass, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	link := s.link
	if digestOf(secret) != s.linkSecret || !s.now().Before(link.expires) {
		return pass{}, errBadLink
	}
	s.link = pass{}
	return link, nil
}

func (s *sessions) useToken(token string) (pass, error) {
	person, err := admin.Person{}, admin.ErrUnknownToken
	if token != "" {
		person, err = s.identify(token)
	}
	if err != nil {
		return pass{}, fmt.Errorf("%w: %w", errBadToken, err)
	}
	return pass{name: person.Name, adminToken: token}, nil
}

func (s *sessions) begin(p pass) (session string) {
	session, p.expires = rand.Text(), s.now().Add(sessionLifetime)
	s.open.Add(digestOf(session), p)
	return session
}

func (s *sessions) end(session string) { s.open.Remove(digestOf(session)) }

// who returns no person for a session that began with a link.
func (s *sessions) who(session string) (name string, _ *admin.Person, _ error) {
	p, ok := s.open.Get(digestOf(session))
	if !ok || !s.now().Before(p.expires) {
		s.end(session)
		return "", nil, errSignedOut
	}
	if p.adminToken == "" {
		return p.name, nil, nil
	}
	person, err := s.identify(p.adminToken)
	if err != nil {
		s.end(session)
		return "", nil, fmt.Errorf("%w: %w", errSignedOut, err)
	}
	return person.Name, &person, nil
}

// sessionHeader stands in for a cookie, which a browser would also hand to every
// other port of the host, and send unasked.
const sessionHeader = "X-Regent-Session"

func (c *Console) signedIn(next endpoint) func(*http.Request) (any, error) {
	return func(r *http.Request) (any, error) {
		who, person, err := c.sessions.who(r.Header.Get(sessionHeader))
		if err != nil {
			return nil, err
		}
		actor := admin.Actor{Name: who, Via: "console", Address: observe.Address(r.RemoteAddr), Admin: person}
		result, err := next(r.WithContext(admin.WithActor(r.Context(), actor)), who)
		if errors.Is(err, admin.ErrForbidden) {
			asked, _ := c.state.Approval(r.Context(), r.PathValue("id")) // An id that no request has is not logged.
			observe.Refusal{Entry: observe.Direct(r, observe.Other).In("console"), Cause: observe.Forbidden, Reason: err.Error(), By: who, ApprovalID: asked.ID}.Report()
		}
		return result, err
	}
}

// adminOf returns nil for someone who signed in with a link.
func adminOf(r *http.Request) *admin.Person { return admin.ActorOf(r.Context()).Admin }

func (c *Console) signIn(r *http.Request) (any, error) {
	var form struct {
		Link  string `json:"link"`
		Token string `json:"token"`
	}
	if err := readBody(r, maxFormBytes, &form); err != nil {
		return nil, err
	}
	method, use, secret := "token", c.sessions.useToken, strings.TrimSpace(form.Token)
	if form.Link != "" {
		method, use, secret = "link", c.sessions.useLink, form.Link
	}
	p, err := use(secret)
	if err != nil {
		observe.Refusal{Entry: observe.Direct(r, observe.Other).In("console"), Cause: observe.Credential, Reason: err.Error()}.Report()
		return nil, err
	}
	c.options.Logger.Info("signed in to the console", "admin", p.name, "by", method, "from", r.RemoteAddr)
	return map[string]string{"session": c.sessions.begin(p)}, nil
}

func (c *Console) signOut(r *http.Request, _ string) (any, error) {
	c.sessions.end(r.Header.Get(sessionHeader))
	return struct{}{}, nil
}

func (c *Console) describeSession(r *http.Request, who string) (any, error) {
	return struct {
		Name      string `json:"name"`
		HasLog    bool   `json:"has_log"`
		HasPolicy bool   `json:"has_policy"`
		ReadOnly  bool   `json:"read_only,omitempty"`
	}{who, c.options.LogFolder != "", c.options.Rules != nil, adminOf(r).MayChange() != nil}, nil
}

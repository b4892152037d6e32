package console

import (
	"net/http"
	"strings"
)

// sessionHeader stands in for a cookie, which a browser would also hand to every
// other port of the host, and send unasked.
const sessionHeader = "X-Regent-Session"

func (c *Console) signedIn(next endpoint) func(*http.Request) (any, error) {
	return func(r *http.Request) (any, error) {
		who, ok := c.sessions.who(r.Header.Get(sessionHeader))
		if !ok {
			return nil, errSignedOut
		}
		return next(r, who)
	}
}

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
		return nil, err
	}
	c.options.Logger.Info("signed in to the console", "admin", p.name, "by", method, "from", r.RemoteAddr)
	return map[string]string{"session": c.sessions.begin(p)}, nil
}

func (c *Console) signOut(r *http.Request, _ string) (any, error) {
	c.sessions.end(r.Header.Get(sessionHeader))
	return struct{}{}, nil
}

func (c *Console) describeSession(_ *http.Request, who string) (any, error) {
	return struct {
		Name      string `json:"name"`
		HasLog    bool   `json:"has_log"`
		HasPolicy bool   `json:"has_policy"`
	}{who, c.options.LogFolder != "", c.options.Rules != nil}, nil
}

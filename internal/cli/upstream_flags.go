package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/regent/regent/adapters/proxy"
)

// upstreamFlags say how to reach a remote MCP server. No error repeats a flag's
// value or a variable's name, as a slip can put the secret itself there.
type upstreamFlags struct {
	url                 string
	headers, envHeaders []string
	bearer              string
}

func (f *upstreamFlags) resolve() (proxy.Upstream, error) {
	upstream := proxy.Upstream{Header: http.Header{}}
	if f.url == "" {
		return upstream, nil
	}
	u, err := url.Parse(f.url)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return upstream, errors.New("--upstream must be an http or https URL, such as https://mcp.example.com/mcp")
	}
	upstream.URL = u
	for _, line := range f.headers {
		name, value, found := strings.Cut(line, ":")
		if value = strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return upstream, errors.New("a header must be 'NAME: VALUE', on one line")
		}
		upstream.Header.Add(name, value)
	}
	for _, pair := range f.envHeaders {
		name, variable, found := strings.Cut(pair, "=")
		if !found || !httpguts.ValidHeaderFieldName(name) {
			return upstream, errors.New("--header-env takes HEADER=VARIABLE, such as X-Api-Key=API_KEY")
		}
		value, err := headerFromEnv(variable)
		if err != nil {
			return upstream, fmt.Errorf("--header-env %s: %w", name, err)
		}
		upstream.Header.Add(name, value)
	}
	if f.bearer != "" {
		token, err := headerFromEnv(f.bearer)
		if err != nil {
			return upstream, fmt.Errorf("--bearer-env: %w", err)
		}
		upstream.Header.Set("Authorization", "Bearer "+token)
	}
	return upstream, nil
}

func headerFromEnv(variable string) (string, error) {
	value := strings.TrimSpace(os.Getenv(variable))
	switch {
	case value == "":
		return "", errors.New("the variable is empty or not set; give its name, with no $")
	case !httpguts.ValidHeaderFieldValue(value):
		return "", errors.New("the variable holds a control character")
	}
	return value, nil
}

package bundles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/policy"
)

const maxRedirects = 5

// download is a server's answer. Raw is nil if the bundle still has the ETag that was sent.
type download struct {
	raw  []byte
	etag string
}

// fetch leaves the URL out of its errors, since its query may be a credential.
func fetch(ctx context.Context, from policy.Bundle, etag string) (download, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.URL, nil)
	if err != nil {
		return download{}, errors.New("its URL is not valid")
	}
	if from.TokenFile != "" { // It is read each time, so that it can be renewed.
		raw, err := source.Read(from.TokenFile, maxSecretBytes)
		if err != nil {
			return download{}, fmt.Errorf(`read "token_file": %w`, err)
		}
		text, _ := source.Decode(raw) // What is not text has no word.
		words := strings.Fields(string(text))
		if len(words) != 1 {
			return download{}, fmt.Errorf("%s must hold one token, and nothing else", from.TokenFile)
		}
		request.Header.Set("Authorization", "Bearer "+words[0])
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	// Go would unzip a bundle that a server labels with Content-Encoding, unless this is set.
	request.Header.Set("Accept-Encoding", "identity")

	response, err := (&http.Client{CheckRedirect: checkRedirect}).Do(request)
	if withURL, has := errors.AsType[*url.Error](err); has {
		err = withURL.Err
	}
	if err != nil {
		return download{}, fmt.Errorf("fetch it: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && etag != "" {
		return download{etag: etag}, nil
	}
	if response.StatusCode != http.StatusOK {
		return download{}, fmt.Errorf("its server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	raw, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if err != nil {
		return download{}, fmt.Errorf("fetch it: %w", err)
	}
	if len(raw) > maxBytes {
		return download{}, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	return download{raw, response.Header.Get("ETag")}, nil
}

// checkRedirect keeps a fetch on https, and the token with the server that it is for.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	next.Header.Del("Referer")
	if next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	switch {
	case len(via) > maxRedirects:
		return errors.New("it is redirected too often")
	case policy.CheckBundleURL(next.URL) != nil, via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it is redirected to a URL that is not plain https")
	}
	return nil
}

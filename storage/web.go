package storage

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
)

const errWebReadOnly = unsupported("an http or https URL can only be read")

var webClient = sync.OnceValue(func() *http.Client {
	transport := new(http.Transport)
	tune(transport)
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}
})

func checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would hand a signed query to the next host
	if first := via[0].URL; next.URL.User == nil && next.URL.Scheme == first.Scheme && next.URL.Host == first.Host {
		next.URL.User = first.User
	}
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	return nil
}

type webStore struct{}

func (s webStore) open(ctx context.Context, at place) (Object, error) { return s.object(ctx, at) }

func (s webStore) stream(ctx context.Context, at place) (io.ReadCloser, error) {
	o, err := s.object(ctx, at)
	if err != nil {
		return nil, err
	}
	return o.stream()
}

func (webStore) object(ctx context.Context, at place) (*remoteObject, error) {
	location := strings.ReplaceAll(at.location, " ", "%20") // net/http would send those of a query bare
	// The parser's own message would quote the URL, or a piece of its password.
	if u, err := url.Parse(location); err != nil || u.Host == "" {
		return nil, errors.New("not a valid URL; in a user or a password, write / ? # % as %2F %3F %23 %25")
	}
	fetch := func(ctx context.Context, start, end int64) (*transfer, error) {
		return get(ctx, location, start, end)
	}
	return &remoteObject{ctx: ctx, at: at, fetch: fetch}, nil
}

func get(ctx context.Context, location string, start, end int64) (*transfer, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept-Encoding", "identity")
	if header := rangeHeader(start, end); header != "" {
		req.Header.Set("Range", header)
	}
	resp, err := webClient().Do(req)
	switch {
	case err != nil && strings.Contains(err.Error(), "Location header"): // which it quotes
		return nil, errors.New("the server redirects to an invalid URL")
	case err != nil:
		return nil, err
	case resp.StatusCode == http.StatusOK, resp.StatusCode == http.StatusPartialContent:
		return newTransfer(resp, resp.Body)
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 16<<10) // only to keep the connection
	return nil, &statusError{status: resp.StatusCode}
}

// stat asks for one byte, since a URL that is signed for GET refuses HEAD.
func (s webStore) stat(ctx context.Context, at place) (Entry, error) {
	o, err := s.object(ctx, at)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Name: path.Base(Redact(at.location))}
	t, err := retry(ctx, func() (*transfer, error) { return o.fetch(ctx, 0, 1) })
	switch {
	case errors.Is(err, errPastEnd):
		return entry, nil
	case err != nil:
		return Entry{}, err
	}
	defer t.Close()
	_, _ = io.CopyN(io.Discard, t, 1) // only to keep the connection
	entry.Size = max(t.size, 0)
	return entry, nil
}

func (webStore) list(context.Context, place) ([]Entry, error) {
	return nil, unsupported("a web server's folders cannot be listed")
}

func (webStore) create(context.Context, place, bool) (draft, error) { return nil, errWebReadOnly }
func (webStore) remove(context.Context, place) error                { return errWebReadOnly }
func (webStore) makeFolder(context.Context, place) error            { return errWebReadOnly }

package storage

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
)

// rangeHeader returns the value of Range, which is empty for the whole file.
func rangeHeader(start, end int64) string {
	if start == 0 && end == toEnd {
		return ""
	}
	return fmt.Sprintf("bytes=%d-%d", start, end-1)
}

// newTransfer reads the headers of a successful GET.
func newTransfer(resp *http.Response, body io.ReadCloser) (*transfer, error) {
	// Servers mark one tag as weak or strong depending on how they send the file.
	tag := cmp.Or(strings.TrimPrefix(resp.Header.Get("ETag"), "W/"), resp.Header.Get("Last-Modified"))
	t := &transfer{ReadCloser: body, version: version{tag, resp.ContentLength}}
	if resp.StatusCode != http.StatusPartialContent {
		t.whole = true
		return t, nil
	}
	var last int64
	header := resp.Header.Get("Content-Range")
	_, err := fmt.Sscanf(header, "bytes %d-%d/%d", &t.start, &last, &t.size)
	if err != nil || last < t.start || last >= t.size || resp.ContentLength > last-t.start+1 {
		body.Close()
		return nil, fmt.Errorf("the server's Content-Range, %q, is not a range of a known length that fits the body", header)
	}
	// A file that is stored compressed has an encoding too, but its ranges keep their length.
	encoding := resp.Header.Get("Content-Encoding")
	t.recoded = encoding != "" && encoding != "identity" && resp.ContentLength != last-t.start+1
	return t, nil
}

// A statusError is a refusal by a web server or by S3.
type statusError struct {
	status        int
	code, message string // from S3
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.status, cmp.Or(e.code, http.StatusText(e.status))))
	if e.message != "" {
		text += ": " + e.message
	}
	return text
}

func (e *statusError) Unwrap() error {
	switch e.status {
	case http.StatusNotFound, http.StatusGone:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fs.ErrPermission
	case http.StatusRequestedRangeNotSatisfiable:
		return errPastEnd
	case http.StatusNotImplemented:
		return unsupported(e.Error())
	}
	return nil
}

// passing reports whether the server is only busy or unwell.
func (e *statusError) passing() bool {
	switch e.status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return e.code == "RequestTimeout" || e.code == "ConditionalRequestConflict"
}

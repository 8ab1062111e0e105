package storage

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// TestMain keeps the tests away from the accounts and clusters of whoever runs them.
func TestMain(m *testing.M) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "HADOOP_") || name == addressingVariable {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_ACCESS_KEY_ID", "test-key")
	os.Setenv("AWS_SECRET_ACCESS_KEY", "test-secret")
	firstPause = time.Millisecond
	m.Run()
}

// A server is a loopback web server that also stands as the S3 endpoint.
type server struct {
	*httptest.Server
	requests, connections atomic.Int64
}

func serve(t *testing.T, handle http.HandlerFunc) *server {
	s := new(server)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handle(w, r)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	t.Cleanup(s3Clients.made.Clear) // another server may get the same port
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	return s
}

func randomBytes(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one that says %q", err, want)
	}
}

func mustOpen(t *testing.T, location string) Object {
	t.Helper()
	o, err := Open(t.Context(), location)
	check(t, err)
	t.Cleanup(func() { o.Close() })
	return o
}

// finish writes data in uneven pieces, and commits it.
func finish(w *Writer, data []byte) error {
	defer w.Discard()
	for piece := range slices.Chunk(data, 700_001) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return w.Commit()
}

func mustCreate(t *testing.T, location string) *Writer {
	t.Helper()
	w, err := Create(t.Context(), location)
	check(t, err)
	t.Cleanup(w.Discard)
	return w
}

func put(t *testing.T, location string, data []byte) {
	t.Helper()
	check(t, finish(mustCreate(t, location), data))
}

func wantContent(t *testing.T, location string, want []byte) {
	t.Helper()
	got, err := ReadFile(t.Context(), location)
	check(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("%s holds %d bytes that differ from the %d expected", location, len(got), len(want))
	}
}

func wantNames(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := List(t.Context(), folder)
	check(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s holds %q, want %q", folder, got, want)
	}
}

// impatient shortens the wait for a silent server.
func impatient(t *testing.T) {
	usual, transport := stallTimeout, webClient().Transport.(*http.Transport)
	stallTimeout = 100 * time.Millisecond
	transport.DialContext = dialer(stallTimeout)
	t.Cleanup(func() { stallTimeout, transport.DialContext = usual, dialer(usual) })
}

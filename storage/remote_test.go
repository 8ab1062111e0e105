package storage

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/archive"
)

var content = randomBytes(1, 100_000)

func sendFile(w http.ResponseWriter, r *http.Request, data []byte, tag string) {
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

// A reply answers one request.
type reply = http.HandlerFunc

func sendContent(w http.ResponseWriter, r *http.Request) { sendFile(w, r, content, "1") }
func hangUp(http.ResponseWriter, *http.Request)          { panic(http.ErrAbortHandler) }
func stall(_ http.ResponseWriter, r *http.Request)       { <-r.Context().Done() }

func refuse(status int) reply {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

// inTurn gives the replies in order, and then repeats the last.
func inTurn(replies ...reply) reply {
	var turn atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) { replies[min(int(turn.Add(1)), len(replies))-1](w, r) }
}

// cutAfter sends the first bytes of a reply's body, and then does something else.
func cutAfter(size int, whole, then reply) reply {
	return func(w http.ResponseWriter, r *http.Request) {
		whole(&cutWriter{w, size}, r)
		w.(http.Flusher).Flush()
		then(w, r)
	}
}

type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	w.left -= n
	return n, err
}

// overHTTPAndS3 runs a test for each of the two, on a new server with these replies.
func overHTTPAndS3(t *testing.T, test func(t *testing.T, s *server, location string), replies ...reply) {
	t.Run("http", func(t *testing.T) {
		s := serve(t, inTurn(replies...))
		test(t, s, s.URL+"/file")
	})
	t.Run("s3", func(t *testing.T) { test(t, serve(t, inTurn(replies...)), "s3://bucket/file") })
}

func wantRequests(t *testing.T, s *server, want int64) {
	t.Helper()
	if got := s.requests.Load(); got != want {
		t.Fatalf("%d requests, want %d", got, want)
	}
}

func TestEachReadIsOneRequestAndOpeningIsNone(t *testing.T) {
	overHTTPAndS3(t, func(t *testing.T, s *server, location string) {
		o := mustOpen(t, location)
		wantRequests(t, s, 0)
		buf := make([]byte, 2*len(content))
		if n, err := o.ReadAt(buf, 0); n != len(content) || !errors.Is(err, io.EOF) {
			t.Fatalf("read %d, %v; want a short read", n, err)
		}
		if size, err := o.Size(); size != int64(len(content)) || err != nil {
			t.Fatalf("Size = %d, %v", size, err)
		}
		_, err := o.ReadAt(buf, int64(len(content)))
		wantError(t, err, io.EOF)
		wantRequests(t, s, 1)
	}, sendContent)
}

func TestPassingFaultsAreRetriedWithABound(t *testing.T) {
	for name, fault := range map[string]reply{
		"busy":          refuse(http.StatusServiceUnavailable),
		"throttled":     refuse(http.StatusTooManyRequests),
		"hung up":       hangUp,
		"short body":    cutAfter(1000, sendContent, hangUp),
		"silent":        stall,
		"silent midway": cutAfter(1000, sendContent, stall),
	} {
		t.Run(name, func(t *testing.T) {
			impatient(t)
			overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
				got, err := readAll(mustOpen(t, location), len(content))
				if err != nil || !bytes.Equal(got, content) {
					t.Fatalf("read %d bytes, %v; want the content", len(got), err)
				}
				wantContent(t, location, content)
			}, fault, fault, sendContent, fault, sendContent)
			overHTTPAndS3(t, func(t *testing.T, s *server, location string) {
				_, err := readAll(mustOpen(t, location), len(content))
				wantMessage(t, err, "tried 5 times")
				if errors.Is(err, io.EOF) {
					t.Fatalf("%v passes for the end of the file", err)
				}
				wantRequests(t, s, maxAttempts)
			}, fault)
		})
	}
}

func TestRefusalsAreNotRetried(t *testing.T) {
	for status, want := range map[int]error{http.StatusNotFound: fs.ErrNotExist, http.StatusForbidden: fs.ErrPermission} {
		overHTTPAndS3(t, func(t *testing.T, s *server, location string) {
			wantError(t, firstRead(t.Context(), location), want)
			wantRequests(t, s, 1)
		}, refuse(status))
	}
}

func TestALongDownloadSurvivesManyFaults(t *testing.T) {
	data := randomBytes(2, 2*maxAttempts*forgiveAfter)
	overHTTPAndS3(t, func(t *testing.T, _ *server, location string) { wantContent(t, location, data) },
		cutAfter(forgiveAfter, func(w http.ResponseWriter, r *http.Request) { sendFile(w, r, data, "1") }, hangUp))
}

func TestTwoVersionsAreNeverMixed(t *testing.T) {
	for name, second := range map[string]reply{
		"other tag":    func(w http.ResponseWriter, r *http.Request) { sendFile(w, r, randomBytes(2, len(content)), "2") },
		"other length": func(w http.ResponseWriter, r *http.Request) { sendFile(w, r, randomBytes(2, 2*len(content)), "1") },
		"shrunk":       func(w http.ResponseWriter, r *http.Request) { sendFile(w, r, []byte("x"), "2") },
		"removed":      refuse(http.StatusNotFound),
	} {
		t.Run(name, func(t *testing.T) {
			overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
				o := mustOpen(t, location)
				_, err := o.ReadAt(make([]byte, 10), 0)
				check(t, err)
				n, err := o.ReadAt(make([]byte, 10), 5000)
				if n > 0 || !errors.Is(err, ErrChanged) {
					t.Fatalf("read %d, %v; want ErrChanged", n, err)
				}
			}, sendContent, second)
			overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
				got, err := ReadFile(t.Context(), location)
				if !bytes.HasPrefix(content, got) || !errors.Is(err, ErrChanged) {
					t.Fatalf("streamed %d bytes, %v; want only the first version's, and ErrChanged", len(got), err)
				}
			}, cutAfter(1000, sendContent, hangUp), second)
		})
	}
}

func TestAServerThatIgnoresRangeCanOnlyStream(t *testing.T) {
	overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
		for _, offset := range []int64{0, 5000} {
			if n, err := mustOpen(t, location).ReadAt(make([]byte, 10), offset); n > 0 || !errors.Is(err, errNoRanges) {
				t.Fatalf("read %d at %d, %v", n, offset, err)
			}
		}
		wantContent(t, location, content)
	}, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		sendContent(w, r)
	})
}

func TestAWrongRangeIsRefused(t *testing.T) {
	for _, header := range []string{"", "bytes 0-9/100", "bytes 20-29/*", "bytes 20-29/25", "bytes 20-24/100"} {
		overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
			if n, err := mustOpen(t, location).ReadAt(make([]byte, 10), 20); n > 0 || err == nil || errors.Is(err, io.EOF) {
				t.Fatalf("Content-Range %q: read %d, %v", header, n, err)
			}
		}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Range", header)
			w.WriteHeader(http.StatusPartialContent)
			fmt.Fprint(w, "0123456789")
		})
	}
}

func TestCancellingEndsOneReadOnly(t *testing.T) {
	for _, wait := range []reply{stall, cutAfter(5, sendContent, stall)} {
		overHTTPAndS3(t, func(t *testing.T, s *server, location string) {
			o := mustOpen(t, location)
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				for s.requests.Load() == 0 && ctx.Err() == nil {
					time.Sleep(10 * time.Millisecond)
				}
				cancel()
			}()
			_, err := o.(archive.ContextReaderAt).ReadAtContext(ctx, make([]byte, 10), 0)
			wantError(t, err, context.Canceled)
			_, err = o.ReadAt(make([]byte, 10), 0)
			check(t, err)
		}, wait, sendContent)
	}
}

func TestRoundsOfParallelReadsReuseConnections(t *testing.T) {
	const width, rounds = 64, 8
	var arrived sync.WaitGroup
	overHTTPAndS3(t, func(t *testing.T, s *server, location string) {
		for range rounds {
			arrived.Add(width)
			o := mustOpen(t, location)
			var group errgroup.Group
			for i := range int64(width) {
				group.Go(func() error {
					_, err := o.ReadAt(make([]byte, 9000), i*100)
					return err
				})
			}
			check(t, group.Wait())
		}
		if got := s.connections.Load(); got > 2*width {
			t.Fatalf("%d connections for %d rounds of %d reads", got, rounds, width)
		}
	}, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		sendContent(w, r)
	})
}

// Taken for a body that broke off, a compressed range would be filled up with further ones.
func TestACompressedRangeIsRefused(t *testing.T) {
	for _, chunked := range []bool{false, true} {
		overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
			_, err := mustOpen(t, location).ReadAt(make([]byte, 1000), 0)
			wantMessage(t, err, "compresses")
		}, func(w http.ResponseWriter, r *http.Request) {
			plain := httptest.NewRecorder()
			sendFile(plain, r, slices.Concat(make([]byte, 300), content), "1")
			w.Header().Set("Content-Range", plain.Header().Get("Content-Range"))
			w.Header().Set("Content-Encoding", "gzip")
			if w.WriteHeader(plain.Code); chunked {
				w.(http.Flusher).Flush()
			}
			packed := gzip.NewWriter(w)
			_, _ = plain.Body.WriteTo(packed)
			packed.Close()
		})
	}
}

func TestAFileThatIsStoredCompressedIsReadAsItIs(t *testing.T) {
	stored := func(w http.ResponseWriter, r *http.Request) {
		plain := httptest.NewRecorder()
		sendContent(plain, r)
		maps.Copy(w.Header(), plain.Header())
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(plain.Code)
		_, _ = plain.Body.WriteTo(w)
	}
	overHTTPAndS3(t, func(t *testing.T, _ *server, location string) { wantContent(t, location, content) },
		cutAfter(1000, stored, hangUp), stored)
}

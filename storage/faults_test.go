package storage

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
)

// useBucket does all that can be done to a bucket. A write that fails must change nothing.
func useBucket(t *testing.T, ctx context.Context, bucket *fakeS3, data []byte) error {
	for key, create := range map[string]func(context.Context, string) (*Writer, error){"a/plain": Create, "a/exclusive": CreateExclusive} {
		w, err := create(ctx, "s3://bucket/"+key)
		if err == nil {
			err = finish(w, data)
		}
		if got, found := bucket.content(key); found != (err == nil) || found && !bytes.Equal(got, data) {
			t.Fatalf("%s: the write gives %v, and the object has %d bytes", key, err, len(got))
		}
		if err != nil {
			return err
		}
	}
	if got, err := ReadFile(ctx, "s3://bucket/a/plain"); err != nil {
		return err
	} else if !bytes.Equal(got, data) {
		t.Fatalf("read %d bytes that differ", len(got))
	}
	if entries, err := List(ctx, "s3://bucket/a"); err != nil {
		return err
	} else if len(entries) < 2 {
		t.Fatalf("the listing is %v", entries)
	}
	if _, err := Stat(ctx, "s3://bucket/a"); err != nil {
		return err
	}
	return Remove(ctx, "s3://bucket/a/plain")
}

func TestEachRequestToABucketFailsInTurn(t *testing.T) {
	data := content
	if faulttest.Stress {
		data = randomBytes(1, firstPartSize+1)
	}
	for _, how := range []string{"refused", "dropped", "answer lost", "cancelled"} {
		t.Run(how, func(t *testing.T) {
			faulttest.NoLeaks(t, t.TempDir())
			faulttest.InTurn(t, func(fault *faulttest.Fault) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				bucket := newFakeS3()
				var struck atomic.Value
				var over atomic.Bool
				s := serve(t, func(w http.ResponseWriter, r *http.Request) {
					if over.Load() || fault.Call() == nil {
						bucket.ServeHTTP(w, r)
						return
					}
					switch struck.Store(s3Operation(r)); how {
					case "refused":
						refuseUpload(http.StatusForbidden, "ExpiredToken")(w, r)
					case "cancelled":
						cancel()
						bucket.ServeHTTP(w, r)
					case "answer lost":
						bucket.ServeHTTP(httptest.NewRecorder(), r)
						fallthrough
					default:
						hangUp(w, r)
					}
				})
				defer s.Close()
				if err := useBucket(t, ctx, bucket, data); err != nil {
					wantError(t, err, map[string]error{"refused": fs.ErrPermission, "cancelled": context.Canceled}[how])
				}
				over.Store(true)
				// Nothing can abort an upload whose id was lost, nor remove what the server will not.
				if _, uploads := bucket.count(); uploads > 0 && (how != "answer lost" || struck.Load() != "POST uploads") {
					t.Fatalf("%v leaves an unfinished upload", struck.Load())
				}
				put(t, "s3://bucket/a/next", content)
				entries, err := List(t.Context(), "s3://bucket/a")
				check(t, err)
				if strings.HasPrefix(entries[0].Name, ".") && (how != "refused" || struck.Load() != "DELETE") {
					t.Fatalf("%v leaves %s", struck.Load(), entries[0].Name)
				}
			})
		})
	}
}

// A body that nobody closes would keep its connection and goroutines.
func TestReadsThatAreGivenUpLeaveNothingRunning(t *testing.T) {
	faulttest.NoLeaks(t, t.TempDir())
	overHTTPAndS3(t, func(t *testing.T, _ *server, location string) {
		r, err := Stream(context.Background(), location)
		check(t, err)
		_, err = io.ReadFull(r, make([]byte, 10))
		check(t, err)
		check(t, r.Close())
		_, err = r.Read(make([]byte, 10))
		wantError(t, err, fs.ErrClosed)
	}, cutAfter(1000, sendContent, stall))
}

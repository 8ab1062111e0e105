package storage

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/internal/faulttest"
)

// serveS3 serves a bucket, but gives one operation to another reply.
func serveS3(t *testing.T, bucket *fakeS3, operation string, instead reply) *server {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if s3Operation(r) == operation {
			instead(w, r)
		} else {
			bucket.ServeHTTP(w, r)
		}
	})
}

func wantCount(t *testing.T, bucket *fakeS3, want int) {
	t.Helper()
	if objects, uploads := bucket.count(); objects != want || uploads > 0 {
		t.Fatalf("%d objects and %d unfinished uploads, want %d and none", objects, uploads, want)
	}
}

// refuseUpload reads the body first, so that the client sees the refusal.
func refuseUpload(status int, code string) reply {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		refuseS3(w, status, code)
	}
}

func TestS3(t *testing.T) {
	faulttest.NoLeaks(t, t.TempDir())
	bucket := newFakeS3()
	serve(t, bucket.ServeHTTP)
	testStore(t, "s3://bucket/root")
	testExclusive(t, "s3a://bucket/exclusive", 8)
	wantNames(t, "oss://bucket", "exclusive", "root")
	if _, uploads := bucket.count(); uploads > 0 {
		t.Fatalf("%d uploads are left unfinished", uploads)
	}
}

var uploadSteps = map[string]int{"PUT": 10, "POST uploads": threeParts, "PUT partNumber": threeParts, "POST uploadId": threeParts}

func TestEachStepOfAnUploadIsRetried(t *testing.T) {
	for step, size := range uploadSteps {
		t.Run(step, func(t *testing.T) {
			bucket, data := newFakeS3(), randomBytes(1, size)
			serveS3(t, bucket, step, inTurn(refuseUpload(http.StatusServiceUnavailable, "SlowDown"), hangUp, bucket.ServeHTTP))
			put(t, "s3://bucket/file", data)
			wantContent(t, "s3://bucket/file", data)
			wantCount(t, bucket, 1)
		})
	}
}

func TestAFailedUploadLeavesNothing(t *testing.T) {
	for step, size := range uploadSteps {
		t.Run(step, func(t *testing.T) {
			bucket := newFakeS3()
			serveS3(t, bucket, step, refuseUpload(http.StatusForbidden, "AccessDenied"))
			wantError(t, finish(mustCreate(t, "s3://bucket/file"), make([]byte, size)), fs.ErrPermission)
			wantCount(t, bucket, 0)
		})
	}
}

func TestAnErrorInsideASuccessFailsTheUpload(t *testing.T) {
	bucket := newFakeS3()
	serveS3(t, bucket, "POST uploadId", refuseUpload(http.StatusOK, "InternalError"))
	wantMessage(t, finish(mustCreate(t, "s3://bucket/file"), make([]byte, threeParts)), "InternalError")
	wantCount(t, bucket, 0)
}

func TestACancelledUploadLeavesNothing(t *testing.T) {
	for _, step := range []string{"POST uploads", "PUT partNumber"} {
		t.Run(step, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			bucket := newFakeS3()
			serveS3(t, bucket, step, func(w http.ResponseWriter, r *http.Request) {
				cancel()
				bucket.ServeHTTP(w, r)
			})
			w, err := Create(ctx, "s3://bucket/file")
			check(t, err)
			wantError(t, finish(w, make([]byte, threeParts)), context.Canceled)
			wantCount(t, bucket, 0)
		})
	}
}

// A failure must not be reported while the server is still about to put the object in place.
func TestALastRequestThatHasBegunIsSeenThrough(t *testing.T) {
	for step, size := range map[string]int{"PUT": 0, "POST uploadId": firstPartSize + 1} {
		ctx, cancel := context.WithCancel(t.Context())
		bucket := newFakeS3()
		serveS3(t, bucket, step, func(w http.ResponseWriter, r *http.Request) {
			cancel()
			time.Sleep(50 * time.Millisecond)
			bucket.ServeHTTP(w, r)
		})
		w, err := Create(ctx, "s3://bucket/file")
		check(t, err)
		check(t, finish(w, make([]byte, size)))
		wantCount(t, bucket, 1)
	}
}

func TestAWriterKnowsItsObjectWhenTheAnswerIsLost(t *testing.T) {
	bucket := newFakeS3()
	lost := func(w http.ResponseWriter, r *http.Request) {
		bucket.ServeHTTP(httptest.NewRecorder(), r)
		hangUp(w, r)
	}
	serveS3(t, bucket, "PUT", lost)
	put(t, "s3://bucket/plain", content)

	serveS3(t, bucket, "POST uploadId", inTurn(lost, bucket.ServeHTTP))
	put(t, "s3://bucket/parts", make([]byte, threeParts))

	probe := bucket.ServeHTTP
	serveS3(t, bucket, "PUT", inTurn(probe, probe, lost, bucket.ServeHTTP))
	w, err := CreateExclusive(t.Context(), "s3://bucket/exclusive")
	check(t, err)
	check(t, finish(w, content))
	wantCount(t, bucket, 3)
}

func TestExclusiveCreationNeedsAServerThatHonoursIt(t *testing.T) {
	bucket := newFakeS3()
	ignore := func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-None-Match")
		bucket.ServeHTTP(w, r)
	}
	for _, putReply := range []reply{ignore, refuseUpload(http.StatusNotImplemented, "NotImplemented")} {
		serveS3(t, bucket, "PUT", putReply)
		_, err := CreateExclusive(t.Context(), "s3://bucket/file")
		wantError(t, err, errors.ErrUnsupported)
		wantCount(t, bucket, 0)
	}
}

func TestCreateChecksTheBucketButNeedsNoRightToList(t *testing.T) {
	bucket := newFakeS3()
	serveS3(t, bucket, "GET list-type", inTurn(bucket.ServeHTTP, refuseUpload(http.StatusForbidden, "AccessDenied")))
	_, err := Create(t.Context(), "s3://other/file")
	wantMessage(t, err, "NoSuchBucket")
	put(t, "s3://bucket/file", content)
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
			sendContent(w, r)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		refuseS3(w, http.StatusMovedPermanently, "PermanentRedirect")
	})
	wantContent(t, "s3://bucket/file", content)
	wantContent(t, "s3://bucket/file", content)
	wantRequests(t, s, 3)
}

func TestAProfileGivesKeysRegionAndEndpoint(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	file := filepath.Join(t.TempDir(), "config")
	check(t, os.WriteFile(file, []byte("[profile lake]\nregion = eu-north-1\nendpoint_url = "+s.URL+
		"\naws_access_key_id = lake-key\naws_secret_access_key = lake-secret\n"), 0o600))
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": file, "AWS_PROFILE": "lake", "AWS_ENDPOINT_URL": "", "AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "",
	} {
		t.Setenv(name, value)
	}
	got, err := ReadFile(t.Context(), "s3://bucket/file")
	if err != nil || !strings.Contains(string(got), "=lake-key/") || !strings.Contains(string(got), "/eu-north-1/") {
		t.Fatalf("signed as %q, %v", got, err)
	}
	t.Setenv("AWS_NO_SIGN_REQUEST", "true")
	wantContent(t, "s3://bucket/file", nil)
}

func TestBadS3SettingsAreExplained(t *testing.T) {
	s := serve(t, sendContent)
	for _, c := range [][3]string{
		{addressingVariable, "sideways", "must be path or virtual"},
		{"AWS_PROFILE", "nobody", "nobody"},
		{"AWS_ENDPOINT_URL", strings.TrimPrefix(s.URL, "http://"), "must start with http://"},
		{"AWS_ENDPOINT_URL", strings.Replace(s.URL, "//", "//me:secret@", 1), "hold no credentials"},
	} {
		t.Run(c[2], func(t *testing.T) {
			t.Setenv(c[0], c[1])
			wantMessage(t, firstRead(t.Context(), "s3://bucket/file"), c[2])
		})
	}
	wantRequests(t, s, 0)
}

func TestTLSTrustsOnlyTheGivenBundle(t *testing.T) {
	s := httptest.NewUnstartedServer(http.HandlerFunc(sendContent))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	for _, location := range []string{s.URL, "s3://bucket/file"} {
		if err := firstRead(t.Context(), location); !errors.As(err, new(*tls.CertificateVerificationError)) {
			t.Fatalf("got %v, want the certificate refused at once", err)
		}
	}
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	t.Setenv("AWS_CA_BUNDLE", bundle)
	wantContent(t, "s3://bucket/file", content)
}

// A manifest of shards that came back would name shards that the other writer has removed.
func TestARetryDoesNotUndoAnotherWrite(t *testing.T) {
	bucket := newFakeS3()
	overtaken := func(w http.ResponseWriter, r *http.Request) {
		bucket.ServeHTTP(httptest.NewRecorder(), r)
		bucket.apply(httptest.NewRecorder(), httptest.NewRequest(http.MethodPut, "/bucket/file", nil), "file", []byte("theirs"))
		hangUp(w, r)
	}
	for range 2 { // a new file, and then one that is replaced
		serveS3(t, bucket, "PUT", inTurn(overtaken, bucket.ServeHTTP))
		err := finish(mustCreate(t, "s3://bucket/file"), []byte("ours"))
		wantContent(t, "s3://bucket/file", []byte("theirs"))
		wantMessage(t, err, "another writer")
	}
}

func TestARetryDoesNotCompletePartsOverAnotherWrite(t *testing.T) {
	bucket := newFakeS3()
	overtaken := func(w http.ResponseWriter, r *http.Request) {
		bucket.apply(httptest.NewRecorder(), httptest.NewRequest(http.MethodPut, "/bucket/file", nil), "file", []byte("theirs"))
		hangUp(w, r)
	}
	serveS3(t, bucket, "POST uploadId", inTurn(overtaken, bucket.ServeHTTP))
	wantMessage(t, finish(mustCreate(t, "s3://bucket/file"), make([]byte, firstPartSize+1)), "another writer")
	wantContent(t, "s3://bucket/file", []byte("theirs"))
	wantCount(t, bucket, 1)
}

func TestARetryNeedsToSeeTheFile(t *testing.T) {
	bucket := newFakeS3()
	overtaken := func(w http.ResponseWriter, r *http.Request) {
		bucket.apply(httptest.NewRecorder(), httptest.NewRequest(http.MethodPut, "/bucket/file", nil), "file", []byte("theirs"))
		hangUp(w, r)
	}
	serve(t, inTurn(bucket.ServeHTTP, bucket.ServeHTTP, overtaken, refuse(http.StatusForbidden), bucket.ServeHTTP))
	wantError(t, finish(mustCreate(t, "s3://bucket/file"), []byte("ours")), fs.ErrPermission)
	wantContent(t, "s3://bucket/file", []byte("theirs"))
}

func TestWritingNeedsNoRightToLook(t *testing.T) {
	bucket := newFakeS3()
	serveS3(t, bucket, "HEAD", refuse(http.StatusForbidden))
	put(t, "s3://bucket/file", content)
	wantCount(t, bucket, 1)
}

func TestACancellationBeforeTheLastRequestWritesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	bucket := newFakeS3()
	serveS3(t, bucket, "HEAD", func(w http.ResponseWriter, r *http.Request) {
		cancel()
		bucket.ServeHTTP(w, r)
	})
	w, err := Create(ctx, "s3://bucket/file")
	check(t, err)
	wantError(t, finish(w, content), context.Canceled)
	wantCount(t, bucket, 0)
}

// A page may hold fewer keys than were asked for, and so none.
func TestAnEmptyPageDoesNotHideAFolder(t *testing.T) {
	bucket := newFakeS3()
	serveS3(t, bucket, "GET list-type", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("continuation-token") {
			bucket.ServeHTTP(w, r)
			return
		}
		fmt.Fprint(w, "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>!</NextContinuationToken></ListBucketResult>")
	})
	put(t, "s3://bucket/folder/file", content)
	wantNames(t, "s3://bucket/folder", "file")
	if entry, err := Stat(t.Context(), "s3://bucket/folder"); err != nil || !entry.Folder {
		t.Fatalf("Stat = %v, %v; want a folder", entry, err)
	}
	_, err := Create(t.Context(), "s3://bucket/folder")
	wantError(t, err, ErrFolder)
}

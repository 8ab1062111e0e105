//go:build peers

package storage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/colinmarc/hdfs/v2"
	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/internal/faulttest"
)

func peerAddress(t *testing.T, variable string) string {
	address := os.Getenv(variable)
	if address == "" {
		t.Fatalf("%s is not set: run these tests with .ci/storage", variable)
	}
	return address
}

// realBucket makes a bucket in SeaweedFS, and returns it with its URL.
func realBucket(t *testing.T) (bucket, string) {
	t.Setenv("AWS_ENDPOINT_URL", peerAddress(t, "TARN_TEST_S3"))
	name := strings.ToLower(rand.Text())
	b, err := s3Store{}.bucket(t.Context(), place{host: name})
	check(t, err)
	_, err = send(t.Context(), b, b.CreateBucket, &s3.CreateBucketInput{Bucket: b.name})
	check(t, err)
	return b, "s3://" + name
}

// realHDFS makes a folder in the cluster, and returns its URL.
func realHDFS(t *testing.T) string {
	useHadoopSettings(t, nil)
	folder := "hdfs://" + peerAddress(t, "TARN_TEST_HDFS") + "/" + rand.Text()
	check(t, MakeFolder(t.Context(), folder))
	return folder
}

// testLongListing lists more files than one page holds.
func testLongListing(t *testing.T, folder string, count int) {
	check(t, MakeFolder(t.Context(), folder))
	names := make([]string, count)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range names {
		names[i] = fmt.Sprintf("%04d", i)
		group.Go(func() error {
			w, err := Create(t.Context(), Join(folder, names[i]))
			if err != nil {
				return err
			}
			return w.Commit()
		})
	}
	check(t, group.Wait())
	wantNames(t, folder, names...)
}

func TestPeerS3(t *testing.T) {
	b, root := realBucket(t)
	testStore(t, root)
	testExclusive(t, Join(root, "exclusive"), 3) // SeaweedFS makes each rival wait for seconds
	testLongListing(t, Join(root, "long"), 1010)
	unfinished, err := b.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: b.name})
	check(t, err)
	if len(unfinished.Uploads) > 0 {
		t.Fatalf("%d uploads are left unfinished", len(unfinished.Uploads))
	}
}

func TestPeerS3RefusesAWrongKey(t *testing.T) {
	_, root := realBucket(t)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
	_, createErr := Create(t.Context(), Join(root, "file"))
	for _, err := range []error{createErr, firstRead(t.Context(), Join(root, "file"))} {
		wantError(t, err, fs.ErrPermission)
		if strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "test-key") {
			t.Errorf("a key shows in: %v", err)
		}
	}
}

func TestPeerS3ServesASignedURL(t *testing.T) {
	b, root := realBucket(t)
	put(t, Join(root, "file"), content)
	signed, err := s3.NewPresignClient(b.Client).PresignGetObject(t.Context(), &s3.GetObjectInput{Bucket: b.name, Key: new("file")})
	check(t, err)
	compareReads(t, signed.URL, content)
}

func TestPeerHDFS(t *testing.T) {
	root := realHDFS(t)
	testStore(t, root)
	testLongListing(t, Join(root, "long"), 110)
	_, err := Create(t.Context(), Join(root, "no/file"))
	wantError(t, err, fs.ErrNotExist)
	wantMessage(t, Remove(t.Context(), root), "not empty")
}

func TestPeerHDFSKeepsAPrivateFilePrivate(t *testing.T) {
	location := Join(realHDFS(t), "file")
	put(t, location, content)
	at, err := locate(location)
	check(t, err)
	check(t, tellHDFS(t.Context(), at, func(c *hdfs.Client) error { return c.Chmod(at.path, 0o600) }))
	put(t, location, content)

	useHadoopSettings(t, map[string]string{"fs.defaultFS": "hdfs://" + at.host})
	t.Setenv("HADOOP_USER_NAME", "stranger")
	wantError(t, firstRead(t.Context(), "hdfs://"+at.path), fs.ErrPermission)
	_, err = Create(t.Context(), "hdfs://"+at.path)
	wantError(t, err, fs.ErrPermission)
}

func TestPeerHDFSReconnectsToTheNameNode(t *testing.T) {
	location, nameNode := Join(realHDFS(t), "file"), peerAddress(t, "TARN_TEST_HDFS")
	put(t, location, content)
	var current atomic.Value
	relay := listen(t, func(near net.Conn) {
		current.Store(near)
		if far, err := net.Dial("tcp", nameNode); err == nil {
			defer far.Close()
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}
	})
	location = strings.Replace(location, nameNode, relay, 1)
	wantContent(t, location, content)
	current.Load().(net.Conn).Close()
	wantContent(t, location, content)
}

// The relay loses each answer of the name node in turn, after the name node has acted.
func TestPeerHDFSWritesReportWhatTheyDid(t *testing.T) {
	folder, nameNode := realHDFS(t), peerAddress(t, "TARN_TEST_HDFS")
	location, old := Join(folder, "file"), []byte("old")
	faulttest.InTurn(t, func(fault *faulttest.Fault) {
		put(t, location, old)
		relay := listen(t, func(near net.Conn) {
			if far, err := net.Dial("tcp", nameNode); err == nil {
				defer far.Close()
				go func() { _, _ = io.Copy(far, near) }()
				_, _ = io.Copy(fault.Writer(near), far)
			}
		})
		w, err := Create(t.Context(), strings.Replace(location, nameNode, relay, 1))
		if err == nil {
			err = finish(w, content)
		}
		if err == nil {
			wantContent(t, location, content)
		} else {
			wantContent(t, location, old)
		}
		wantNames(t, folder, "file")
	})
}

func TestPeerHDFSStreamsEndWithTheirContext(t *testing.T) {
	location := Join(realHDFS(t), "file")
	put(t, location, make([]byte, 3<<20))
	ctx, cancel := context.WithCancel(t.Context())
	r, err := Stream(ctx, location)
	check(t, err)
	defer r.Close()
	cancel()
	_, err = io.ReadAll(r)
	wantError(t, err, context.Canceled)
}
